//   %p = select %c, %a, %b    =>    if (%c) %x = load %a; else %y = load %b
//   %v = load %p                    %v = phi %x, %y
//
// A phi of pointers is treated likewise, with a load on each edge. No load is speculated.
#include "passes/legalize/split_select_loads.hpp"

#include "model/ir.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::translator {
namespace {

using namespace llvm;

/// Bounds the copies made of one load.
constexpr unsigned deepestChoice = 4;

bool spansObjects(const Value& choice) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(&choice, objects);
  return objects.size() > 1;
}

/// Appends each incoming pointer, with the place for its load. Returns false, and changes nothing,
/// if the load cannot move to the phi's edges.
bool armsOfPhi(PHINode& phi, const LoadInst& load,
               SmallVectorImpl<std::pair<Value*, Instruction*>>& arms) {
  BasicBlock* block = phi.getParent();
  if (load.getParent() != block || any_of(phi.blocks(), [](const BasicBlock* from) {
        return isa<SwitchInst>(from->getTerminator());
      }))
    return false;
  for (const Instruction* earlier = load.getPrevNode(); earlier != &phi;
       earlier = earlier->getPrevNode())
    if (earlier->mayWriteToMemory()) return false;
  for (unsigned index = 0; index < phi.getNumIncomingValues(); ++index)
    if (BasicBlock* from = phi.getIncomingBlock(index); !from->getSingleSuccessor())
      SplitEdge(from, block);
  for (const auto& [pointer, from] : zip(phi.incoming_values(), phi.blocks()))
    arms.emplace_back(pointer, from->getTerminator());
  return true;
}

bool split(LoadInst& load, unsigned depth = 0) {
  APInt offset(64, 0);
  auto* choice = dyn_cast<Instruction>(load.getPointerOperand()->stripAndAccumulateConstantOffsets(
      load.getDataLayout(), offset, false));
  if (!choice || !isa<SelectInst, PHINode>(choice) || !load.isSimple() || depth == deepestChoice ||
      !spansObjects(*choice))
    return false;

  SmallVector<std::pair<Value*, Instruction*>> arms;
  if (auto* selection = dyn_cast<SelectInst>(choice)) {
    arms = {{selection->getTrueValue(), nullptr}, {selection->getFalseValue(), nullptr}};
    SplitBlockAndInsertIfThenElse(selection->getCondition(), &load, &arms[0].second,
                                  &arms[1].second);
  } else if (!armsOfPhi(*cast<PHINode>(choice), load, arms)) {
    return false;
  }

  PHINode* merged = Builder(&load.getParent()->front()).CreatePHI(load.getType(), arms.size());
  SmallVector<LoadInst*> copies;
  for (const auto& [pointer, end] : arms) {
    Builder builder(end);
    builder.SetCurrentDebugLocation(load.getDebugLoc());
    Value* place =
        offset.isZero() ? pointer : builder.CreateInBoundsPtrAdd(pointer, builder.getInt(offset));
    copies.push_back(builder.CreateAlignedLoad(load.getType(), place, load.getAlign()));
    merged->addIncoming(copies.back(), end->getParent());
  }
  replaceInstruction(load, merged);
  for (LoadInst* copy : copies) split(*copy, depth + 1);
  return true;
}

} // namespace

bool splitSelectLoads(Function& function) {
  bool changed = false;
  const std::vector<LoadInst*> loads = instructionsOf<LoadInst>(function);
  for (LoadInst* load : reverse(loads)) changed |= split(*load);
  return changed;
}

} // namespace kiln::translator
