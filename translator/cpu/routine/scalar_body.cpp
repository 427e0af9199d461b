#include "cpu/routine/scalar_body.hpp"

#include "cpu/lanes/lane_atomics.hpp"
#include "cpu/lanes/lane_math.hpp"
#include "cpu/routine/alias_scopes.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

namespace kiln::translator {
namespace {

using namespace llvm;

/// Copies each block after those that dominate it, so that only phis look ahead.
class ScalarBuilder {
public:
  ScalarBuilder(LaneBuilder& builder, ArrayPlaces& places, const LaneKernel& kernel,
                const BlockSetting& setting)
      : builder_(builder), kernel_(kernel), setting_(setting), scopes_(*kernel.variant),
        done_(builder.newBlock()) {
    for (const Array& array : kernel.variant->arrays) {
      copies_[array.placeholder] = places.startOf(array);
      arrays_[array.placeholder] = &array;
    }
  }

  void build() {
    const ReversePostOrderTraversal<const Function*> order(kernel_.variant->function);
    for (const BasicBlock* block : order) copies_[block] = builder_.newBlock();
    builder_.CreateBr(cast<BasicBlock>(copyOf(*order.begin())));
    for (const BasicBlock* block : order) {
      builder_.SetInsertPoint(cast<BasicBlock>(copyOf(block)));
      for (const Instruction& instruction : *block)
        if (!copies_.contains(&instruction)) copies_.try_emplace(&instruction, copy(instruction));
      ends_[block] = builder_.GetInsertBlock();
    }
    for (const BasicBlock* block : order)
      for (const PHINode& phi : block->phis())
        for (const auto& [value, from] : zip(phi.incoming_values(), phi.blocks()))
          if (BasicBlock* end = ends_.lookup(from))
            cast<PHINode>(copyOf(&phi))->addIncoming(copyOf(value), end);
    builder_.SetInsertPoint(done_);
  }

private:
  Value* copyOf(const Value* value) const {
    return isa<Constant>(value) ? const_cast<Value*>(value) : copies_.lookup(value);
  }

  [[nodiscard]] SmallVector<Value*> copiesOf(User::const_op_range operands) const {
    return SmallVector<Value*>(map_range(operands, [&](const Use& use) { return copyOf(use); }));
  }

  Value* copy(const Instruction& original) {
    if (isa<PHINode>(original)) return builder_.CreatePHI(original.getType(), 2);
    if (isa<ReturnInst>(original)) return builder_.CreateBr(done_);
    if (const auto* call = dyn_cast<CallInst>(&original)) return copyCall(*call);
    const SmallVector<Value*> operands = copiesOf(original.operands());
    // Only the old value of a compare-exchange is ever taken.
    if (isa<ExtractValueInst>(original)) return operands[0];
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(original)) return copyAtomic(original, operands);
    if (isa<LoadInst, StoreInst>(original)) return copyAccess(original, operands);

    Instruction* copied = builder_.Insert(original.clone());
    copied->dropUnknownNonDebugMetadata();
    copied->setDebugLoc({});
    if (kernel_.mustMatchLanes && isa<FPMathOperator>(copied))
      copied->copyFastMathFlags(FastMathFlags());
    for (const auto& [use, operand] : zip(copied->operands(), operands)) use = operand;
    if (original.hasMetadata(guardMetadata))
      cast<BranchInst>(copied)->setCondition(builder_.getFalse());
    return copied;
  }

  [[nodiscard]] const Array& arrayAt(Value& place) const {
    return *arrays_.lookup(&arrayOfElement(place));
  }

  Value* copyAtomic(const Instruction& original, ArrayRef<Value*> operands) {
    const auto updated = [&](bool isShared) {
      return Vectors{
          update(builder_, operationOf(original).op, operands[0], operands.drop_front(), isShared)};
    };
    return builder_.choose(
        isUpdatedAlone(builder_, kernel_, arrayAt(*original.getOperand(0))),
        [&] { return updated(false); }, [&] { return updated(true); })[0];
  }

  /// The original may count on a device's buffers, which are aligned better than the host's.
  Value* copyAccess(const Instruction& original, ArrayRef<Value*> operands) {
    const bool isVolatile = original.isVolatile();
    Instruction* access = nullptr;
    if (isa<LoadInst>(original))
      access = builder_.CreateAlignedLoad(original.getType(), operands[0], Align(), isVolatile);
    else
      access = builder_.CreateAlignedStore(operands[0], operands[1], Align(), isVolatile);
    scopes_.mark(*access, arrayAt(*original.getOperand(original.getNumOperands() - 1)));
    return access;
  }

  Value* copyCall(const CallInst& call) {
    if (isPlaceholder(call))
      return call.use_empty() ? nullptr
                              : builder_.argument(call.getType(), kernel_.argumentOf(&call));
    const ir::Instruction each = operationOf(call);
    switch (each.op) {
    case ir::Op::Barrier: setting_.barrier(); return nullptr;
    case ir::Op::Fence: return builder_.CreateFence(AtomicOrdering::SequentiallyConsistent);
    case ir::Op::GlobalId: return setting_.globalIds[each.number];
    case ir::Op::LocalId: return setting_.localIds[each.number];
    case ir::Op::Shuffle: return builder_.getInt32(0); // It is never reached.
    default:
      return each.operation().family == ir::Family::Query
                 ? answerQuery(builder_, each)
                 : compute(builder_, each, copiesOf(call.args()));
    }
  }

  LaneBuilder& builder_;
  const LaneKernel& kernel_;
  const BlockSetting& setting_;
  AliasScopes scopes_;
  BasicBlock* done_;
  DenseMap<const Value*, Value*> copies_;
  DenseMap<const Value*, const Array*> arrays_;
  DenseMap<const BasicBlock*, BasicBlock*> ends_;
};

} // namespace

void buildScalarBody(LaneBuilder& builder, ArrayPlaces& places, const LaneKernel& kernel,
                     const BlockSetting& setting) {
  ScalarBuilder(builder, places, kernel, setting).build();
}

} // namespace kiln::translator
