//   %s = load {i32, float}, %p    =>    %x = load float, (getelementptr %p, 0, 1)
//   %x = extractvalue %s, 1
//
// Parts are built on demand, backwards from each `extractvalue` and each store of an aggregate. The
// originals are left for dead-code elimination.
#include "passes/legalize/split_aggregates.hpp"

#include "model/ir.hpp"

#include <llvm/IR/ValueHandle.h>

#include <map>

namespace kiln::translator {
namespace {

using namespace llvm;

/// The address and alignment of one part of the aggregate that a load or store moves.
std::pair<Value*, Align> placeOfPart(Builder& builder, Instruction& access, unsigned index) {
  Type* type = getLoadStoreType(&access);
  const std::array<Value*, 2> path{builder.getInt32(0), builder.getInt32(index)};
  return {builder.CreateInBoundsGEP(type, getLoadStorePointerOperand(&access), path),
          commonAlignment(getLoadStoreAlignment(&access),
                          access.getDataLayout().getIndexedOffsetInType(type, path))};
}

class Splitter {
public:
  Value* part(Value& whole, unsigned index) {
    if (const auto known = parts_.find({&whole, index}); known != parts_.end())
      return known->second;
    Value* found = build(whole, index);
    parts_[{&whole, index}] = found;
    return found;
  }

  Value* follow(ExtractValueInst& extraction) {
    Value* value = extraction.getAggregateOperand();
    for (const unsigned index : extraction.indices()) value = part(*value, index);
    return value;
  }

  void splitStore(StoreInst& store) {
    Type* type = store.getValueOperand()->getType();
    if (!type->isAggregateType()) return;
    Builder builder(&store);
    const std::uint64_t count =
        type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
    for (unsigned index = 0; index < count; ++index) {
      const auto [pointer, alignment] = placeOfPart(builder, store, index);
      splitStore(
          *builder.CreateAlignedStore(part(*store.getValueOperand(), index), pointer, alignment));
    }
    store.eraseFromParent();
  }

private:
  Value* build(Value& whole, unsigned index) {
    if (const auto* constant = dyn_cast<Constant>(&whole))
      return constant->getAggregateElement(index);
    auto& instruction = cast<Instruction>(whole);
    Type* type = ExtractValueInst::getIndexedType(whole.getType(), index);
    Builder builder(&instruction);
    if (auto* insertion = dyn_cast<InsertValueInst>(&whole)) {
      if (insertion->getIndices()[0] != index)
        return part(*insertion->getAggregateOperand(), index);
      if (insertion->getNumIndices() == 1) return insertion->getInsertedValueOperand();
      return builder.CreateInsertValue(part(*insertion->getAggregateOperand(), index),
                                       insertion->getInsertedValueOperand(),
                                       insertion->getIndices().drop_front());
    }
    if (auto* selection = dyn_cast<SelectInst>(&whole))
      return builder.CreateSelect(selection->getCondition(),
                                  part(*selection->getTrueValue(), index),
                                  part(*selection->getFalseValue(), index));
    if (auto* phi = dyn_cast<PHINode>(&whole)) {
      PHINode* merged = builder.CreatePHI(type, phi->getNumIncomingValues());
      parts_[{&whole, index}] = merged;
      for (const auto& [value, block] : zip(phi->incoming_values(), phi->blocks()))
        merged->addIncoming(part(*value, index), block);
      return merged;
    }
    if (isa<LoadInst>(whole)) {
      const auto [pointer, alignment] = placeOfPart(builder, instruction, index);
      return builder.CreateAlignedLoad(type, pointer, alignment);
    }
    if (auto* extraction = dyn_cast<ExtractValueInst>(&whole);
        extraction && !isa<CallInst>(extraction->getAggregateOperand()))
      return part(*follow(*extraction), index);
    builder.SetInsertPoint(instruction.getNextNode());
    return builder.CreateExtractValue(&whole, index);
  }

  std::map<std::pair<Value*, unsigned>, WeakTrackingVH> parts_;
};

} // namespace

void splitAggregates(Function& function) {
  Splitter splitter;
  const std::vector<ExtractValueInst*> extractions = instructionsOf<ExtractValueInst>(function);
  for (StoreInst* store : instructionsOf<StoreInst>(function)) splitter.splitStore(*store);
  for (ExtractValueInst* extraction : extractions)
    if (!extraction->getType()->isAggregateType())
      extraction->replaceAllUsesWith(splitter.follow(*extraction));
}

} // namespace kiln::translator
