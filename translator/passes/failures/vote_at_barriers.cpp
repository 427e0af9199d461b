// All of a group's items must reach the same barrier, so one that fails cannot simply return. The
// function becomes a state machine, whose states are the code between its barriers:
//
//   A;                        flag = 0; barrier(); state = 0;
//   if (bad) fail;            do {
//   barrier();          =>      switch (state) {
//   B;                          case 0: A; if (bad) flag = 1; state = bad ? 0 : 1; break;
//                               case 1: B; state = 0;
//                               }
//                               barrier(); anyFailed = flag; barrier();
//                             } while (!anyFailed && state != 0);
//
// The second barrier stops a fast item from setting the flag before a slow one has read it.
#include "passes/failures/vote_at_barriers.hpp"

#include "model/ir.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace kiln::translator {
namespace {

using namespace llvm;

/// Control now passes through the vote, so some definitions no longer dominate their uses.
void repairDominance(Function& function) {
  const DominatorTree dominators(function);
  for (Instruction* definition : instructionsOf<Instruction>(function)) {
    SmallVector<Use*> undominated;
    for (Use& use : definition->uses())
      if (!dominators.dominates(definition, use)) undominated.push_back(&use);
    if (undominated.empty()) continue;
    SSAUpdater updater;
    updater.Initialize(definition->getType(), definition->getName());
    updater.AddAvailableValue(definition->getParent(), definition);
    for (Use* use : undominated) updater.RewriteUse(*use);
  }
}

} // namespace

void voteAtBarriers(Function& function, ReturnInst& stop) {
  const std::vector<CallInst*> barriers = callsOf(function, barrierFunction);
  if (barriers.empty()) return;
  Function* barrier = barriers[0]->getCalledFunction();
  LLVMContext& context = function.getContext();

  BasicBlock& entry = function.getEntryBlock();
  BasicBlock* start = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  Builder builder(entry.getTerminator());
  Value* flag = builder.CreateCall(
      function.getParent()->getOrInsertFunction(groupFlagFunction, builder.getPtrTy()));
  const auto setFlag = [&](unsigned value) {
    builder.CreateAtomicRMW(AtomicRMWInst::Xchg, flag, builder.getInt32(value), MaybeAlign(),
                            AtomicOrdering::Monotonic);
  };
  setFlag(0);
  builder.CreateCall(barrier, builder.getInt32(localFence));
  builder.SetInsertPoint(&stop);
  setFlag(1);

  // The loop must have one entry, one exit and one back edge. PoCL crashes on more entries, and
  // treats each back edge as a barrier of its own.
  const std::vector<ReturnInst*> returns = instructionsOf<ReturnInst>(function);
  BasicBlock* dispatch = BasicBlock::Create(context, "", &function);
  BasicBlock* vote = BasicBlock::Create(context, "", &function);
  BasicBlock* exit = BasicBlock::Create(context, "", &function);
  ReturnInst::Create(context, exit);
  entry.getTerminator()->setSuccessor(0, dispatch);

  builder.SetInsertPoint(vote);
  PHINode* reached = builder.CreatePHI(builder.getInt32Ty(), 0, "$reached.");
  builder.CreateCall(barrier, builder.getInt32(localFence | globalFence));
  Value* anyFailed = builder.CreateLoad(builder.getInt32Ty(), flag, "$any_failed.");
  builder.CreateCall(barrier, builder.getInt32(localFence));
  builder.CreateCondBr(
      builder.CreateAnd(builder.CreateIsNull(anyFailed), builder.CreateIsNotNull(reached)),
      dispatch, exit);

  builder.SetInsertPoint(dispatch);
  PHINode* resume = builder.CreatePHI(builder.getInt32Ty(), 2, "$resume.");
  resume->addIncoming(builder.getInt32(0), &entry);
  resume->addIncoming(reached, vote);
  SwitchInst* onward = builder.CreateSwitch(resume, start, barriers.size());

  const auto divert = [&](BasicBlock& block, ConstantInt* number) {
    block.getTerminator()->eraseFromParent();
    BranchInst::Create(vote, &block);
    reached->addIncoming(number, &block);
  };
  for (ReturnInst* end : returns) divert(*end->getParent(), builder.getInt32(0));
  for (CallInst* call : reverse(barriers)) {
    BasicBlock& before = *call->getParent();
    ConstantInt* number = builder.getInt32(barriers.size() - onward->getNumCases());
    onward->addCase(number, before.splitBasicBlock(call));
    call->eraseFromParent();
    divert(before, number);
  }
  repairDominance(function);
}

} // namespace kiln::translator
