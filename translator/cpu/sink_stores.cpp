#include "cpu/sink_stores.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <optional>

namespace kiln::translator {
namespace {

using namespace llvm;
using StorePair = std::pair<StoreInst*, StoreInst*>;

constexpr unsigned deepestAddress = 8;
/// Pairs are searched for, so a large `switch` is left alone.
constexpr unsigned mostBranches = 16;

/// The store that is the last effect of a block with one successor, or null.
StoreInst* closingStoreOf(BasicBlock& block) {
  if (!block.getSingleSuccessor()) return nullptr;
  for (Instruction& each : reverse(block)) {
    if (!each.mayReadOrWriteMemory() && !each.mayHaveSideEffects()) continue;
    auto* store = dyn_cast<StoreInst>(&each);
    return store && store->isSimple() ? store : nullptr;
  }
  return nullptr;
}

/// Whether they are one value, or the same arithmetic on such values.
bool areAlike(const Value* first, const Value* second, unsigned depth = deepestAddress) {
  if (first == second) return true;
  const auto* left = dyn_cast<Instruction>(first);
  const auto* right = dyn_cast<Instruction>(second);
  return depth > 0 && left && right && isa<BinaryOperator, CastInst, GetElementPtrInst>(left) &&
         left->isSameOperationAs(right) && left->hasSameSubclassOptionalData(right) &&
         all_of(zip(left->operand_values(), right->operand_values()), [&](const auto& pair) {
           return areAlike(std::get<0>(pair), std::get<1>(pair), depth - 1);
         });
}

/// For values that are alike. What both branches use is available where they join.
Value* computeBefore(Instruction& user, Value* first, Value* second) {
  if (first == second) return first;
  Instruction* copy = cast<Instruction>(first)->clone();
  copy->insertInto(user.getParent(), user.getIterator());
  for (const auto& [use, other] : zip(copy->operands(), cast<User>(second)->operand_values()))
    use = computeBefore(*copy, use, other);
  return copy;
}

std::optional<StorePair> findPairBefore(BasicBlock& join) {
  if (pred_size(&join) > mostBranches) return std::nullopt;
  SmallVector<StoreInst*> earlier;
  for (BasicBlock* branch : predecessors(&join)) {
    StoreInst* store = closingStoreOf(*branch);
    if (!store) continue;
    for (StoreInst* other : earlier)
      if (store->isSameOperationAs(other) &&
          areAlike(store->getPointerOperand(), other->getPointerOperand()))
        return StorePair{other, store};
    earlier.push_back(store);
  }
  return std::nullopt;
}

void sinkAll(BasicBlock& join);

void sinkPair(BasicBlock& join, StoreInst& first, StoreInst& second) {
  BasicBlock* own =
      join.hasNPredecessors(2)
          ? &join
          : SplitBlockPredecessors(&join, {first.getParent(), second.getParent()}, "");
  PHINode* value = PHINode::Create(first.getValueOperand()->getType(), 2, "", own->begin());
  for (StoreInst* store : {&first, &second})
    value->addIncoming(store->getValueOperand(), store->getParent());
  first.moveBefore(*own, own->getFirstInsertionPt());
  first.setOperand(0, value);
  first.setOperand(1, computeBefore(first, first.getPointerOperand(), second.getPointerOperand()));
  second.eraseFromParent();
  if (own != &join) sinkAll(*own);
}

void sinkAll(BasicBlock& join) {
  while (const std::optional<StorePair> pair = findPairBefore(join))
    sinkPair(join, *pair->first, *pair->second);
}

} // namespace

bool sinkStores(Function& function) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
  FindFunctionBackedges(function, backEdges);
  bool changed = false;
  for (BasicBlock* join : ReversePostOrderTraversal<Function*>(&function)) {
    // Joining a back edge to another edge would change the loop.
    if (is_contained(make_second_range(backEdges), join) || !findPairBefore(*join)) continue;
    sinkAll(*join);
    changed = true;
  }
  return changed;
}

} // namespace kiln::translator
