#include "merge/mergeable.hpp"

#include "compat/llvm.hpp"
#include "merge/linearize.hpp"
#include "merge/mark_steps.hpp"
#include "merge/variance.hpp"
#include "model/ir.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;
using detail::Op;

/// Several copies of a larger body would not fit a GPU's instruction cache.
constexpr unsigned mostMergedInstructions = 2000;

bool isFence(const Instruction& instruction) {
  return asOpenClCall(instruction) && instruction.getType()->isVoidTy() && !isBarrier(instruction);
}

bool hasStep(const Instruction& instruction) {
  const std::optional<OpenClCall> callee = asOpenClCall(instruction);
  if (isBarrier(instruction) || (callee && callee->name == shuffleHelper)) return true;
  const auto* call = dyn_cast<CallInst>(&instruction);
  return !instruction.getType()->isVectorTy() &&
         (!call || (call->arg_size() <= 3 && !call->mayReadOrWriteMemory()));
}

const char* obstacleInCode(const LoweredVariant& variant, unsigned mostInstructions) {
  Function& function = *variant.function;
  if (any_of(instructions(function), isFence))
    return "it uses a fence, or an atomic that is not relaxed";
  if (function.getInstructionCount() > mostInstructions) return "it is too long";
  if (any_of(instructions(function), [](const Instruction& each) { return each.isVolatile(); }))
    return "it uses volatile memory";
  if (!all_of(instructions(function), hasStep)) return "it has an operation that cannot be merged";
  ReversePostOrderTraversal<const Function*> order(&function);
  const DominatorTree dominators(function);
  if (containsIrreducibleCFG<const BasicBlock*>(order, LoopInfo(dominators)))
    return "it has a loop with more than one entry";
  return nullptr;
}

/// A loop that tries again with what its compare-exchange saw, until that succeeds. One item gets
/// through in each round, whatever the others do.
bool isRetry(const Value& atomic) {
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&atomic);
  const auto* guess = exchange ? dyn_cast<PHINode>(exchange->getCompareOperand()) : nullptr;
  const BasicBlock* block = guess ? guess->getParent() : nullptr;
  if (!block || block != exchange->getParent() || guess->getBasicBlockIndex(block) < 0)
    return false;
  const Value* seen = guess->getIncomingValueForBlock(block);
  compat::MatchedPredicate predicate{};
  BasicBlock* ifEqual = nullptr;
  return match(seen, m_ExtractValue<0>(m_Specific(exchange))) &&
         match(block->getTerminator(),
               m_Br(m_c_ICmp(predicate, m_Specific(seen), m_Specific(guess)), m_BasicBlock(ifEqual),
                    m_SpecificBB(const_cast<BasicBlock*>(block)))) &&
         predicate == ICmpInst::ICMP_EQ;
}

/// In lockstep, an item that waited for its neighbour would wait for ever.
bool mayWait(const LinearKernel& steps, const LoweredVariant& variant) {
  SmallVector<const LinearStep*> loops;
  for (const LinearStep& step : steps) {
    if (step.op == Op::Loop) loops.push_back(&step);
    if (step.op == Op::Repeat) loops.pop_back();
    if (step.op != Op::Atomic || step.origin->use_empty()) continue;
    // An item that fails tries once to record itself.
    if (isa<AtomicCmpXchgInst>(step.origin) && isReport(arrayOf(step, variant))) continue;
    const bool retries = isRetry(*step.origin);
    const auto hasNoCount = [](const LinearStep* loop) { return loop->c == detail::Step::none; };
    if (any_of(drop_end(loops, retries ? 1 : 0), hasNoCount)) return true;
  }
  return false;
}

} // namespace

bool isBarrier(const Value& value) {
  const std::optional<OpenClCall> callee = asOpenClCall(value);
  return callee && callee->name == "barrier";
}

Mergeable analyseForMerging(const LoweredVariant& variant, bool usesGroups) {
  return usesGroups ? Mergeable{{}, "it uses groups"}
                    : analyseForLockstep(variant, mostMergedInstructions);
}

Mergeable analyseForLockstep(const LoweredVariant& variant, unsigned mostInstructions) {
  if (const char* obstacle = obstacleInCode(variant, mostInstructions)) return {{}, obstacle};
  LinearKernel steps = linearize(*variant.function);
  if (mayWait(steps, variant))
    return {{}, "it may wait for another item, in a loop with an atomic"};
  findVariance(steps, variant);
  markSteps(steps, variant);
  return {std::move(steps), ""};
}

} // namespace kiln::translator
