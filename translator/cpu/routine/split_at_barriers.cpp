#include "cpu/routine/split_at_barriers.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::SimdCall;

constexpr StringLiteral startMark = "kiln.block.start";
constexpr StringLiteral numberMark = "kiln.block.number";
constexpr StringLiteral barrierMark = "kiln.block.barrier";
constexpr StringLiteral endMark = "kiln.block.end";

Value* mark(Builder& builder, StringRef name, Type* result) {
  CallInst* call =
      builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, result));
  call->setCannotDuplicate();
  call->setConvergent();
  return call;
}

/// Saves each value that control now bypasses where it is defined, and reloads it at each of
/// `resumptions`. Most of the reloads are dead.
std::uint64_t keepInScratch(Function& function, Value* scratch, std::uint64_t usedBytes,
                            ArrayRef<BasicBlock*> resumptions) {
  const DominatorTree dominators(function);
  for (Instruction* definition : instructionsOf<Instruction>(function)) {
    SmallVector<Use*> stranded;
    for (Use& use : definition->uses())
      if (!dominators.dominates(definition, use)) stranded.push_back(&use);
    if (stranded.empty()) continue;

    Type* type = definition->getType();
    const std::uint64_t size = function.getDataLayout().getTypeAllocSize(type);
    const Align alignment(std::min(PowerOf2Ceil(size), cacheLine));
    const std::uint64_t offset = alignTo(usedBytes, alignment);
    usedBytes = offset + size;
    const auto slot = [&](Builder& builder) {
      return builder.CreatePtrAdd(scratch, builder.getInt64(offset));
    };
    Builder saver(definition->getParent()->getTerminator());
    saver.CreateAlignedStore(definition, slot(saver), alignment);

    SSAUpdater updater;
    updater.Initialize(type, "");
    updater.AddAvailableValue(definition->getParent(), definition);
    for (BasicBlock* resumption : resumptions) {
      Builder loader(resumption->getTerminator());
      updater.AddAvailableValue(resumption,
                                loader.CreateAlignedLoad(type, slot(loader), alignment));
    }
    for (Use* use : stranded) updater.RewriteUse(*use);
  }
  return alignTo(usedBytes, cacheLine);
}

} // namespace

BlockMarks markBlockStart(Builder& builder) {
  Value* scratch = mark(builder, startMark, builder.getPtrTy());
  return {mark(builder, numberMark, builder.getInt64Ty()), scratch};
}

void markBarrier(Builder& builder) { mark(builder, barrierMark, builder.getVoidTy()); }

void markBlockEnd(Builder& builder) {
  mark(builder, endMark, builder.getVoidTy());
  builder.CreateRet(builder.getInt64(0));
}

std::uint64_t splitAtBarriers(LaneBuilder& builder, std::uint64_t usedBytes) {
  Function& function = builder.routine();
  CallInst* startCall = callsOf(function, startMark).front();
  BasicBlock* before = startCall->getParent();
  BasicBlock* start = before->splitBasicBlock(startCall);
  Type* word = builder.getInt64Ty();
  Value* firstScratch = builder.given(builder.getPtrTy(), offsetof(SimdCall, scratch));
  Value* blockCount = builder.given(word, offsetof(SimdCall, blockCount));
  Value* zero = builder.getInt64(0);

  // A phase is numbered for the barrier that begins it. Both the start and the end are 0.
  BasicBlock* dispatch = builder.newBlock();
  before->getTerminator()->setSuccessor(0, dispatch);
  builder.SetInsertPoint(dispatch);
  const auto variable = [&](Value* first) {
    PHINode* phi = builder.CreatePHI(first->getType(), 3);
    phi->addIncoming(first, before);
    return phi;
  };
  const std::array variables{variable(zero), variable(zero), variable(zero),
                             variable(firstScratch)};
  const auto [phase, expected, number, scratch] = variables;
  SwitchInst* onward = builder.CreateSwitch(phase, start);
  replaceInstruction(*startCall, scratch);
  replaceInstruction(*callsOf(function, numberMark).front(), number);

  builder.SetInsertPoint(builder.newBlock());
  PHINode* reached = builder.CreatePHI(word, 0);
  const auto suspend = [&](CallInst& call, ConstantInt* nextPhase) {
    BasicBlock* block = call.getParent();
    BasicBlock* rest = block->splitBasicBlock(&call);
    call.eraseFromParent();
    block->getTerminator()->setSuccessor(0, reached->getParent());
    reached->addIncoming(nextPhase, block);
    return rest;
  };
  SmallVector<BasicBlock*> resumptions;
  for (CallInst* call : callsOf(function, barrierMark)) {
    ConstantInt* nextPhase = builder.getInt64(resumptions.size() + 1);
    resumptions.push_back(builder.newBlock());
    BranchInst::Create(suspend(*call, nextPhase), resumptions.back());
    onward->addCase(nextPhase, resumptions.back());
  }
  for (CallInst* call : callsOf(function, endMark)) suspend(*call, builder.getInt64(0));

  const auto returnIf = [&](Value* condition, std::uint64_t status) {
    BasicBlock* exit = builder.newBlock();
    BasicBlock* rest = builder.newBlock();
    Builder(exit).CreateRet(builder.getInt64(status));
    builder.CreateCondBr(condition, exit, rest);
    builder.SetInsertPoint(rest);
  };
  const auto goOn = [&](const std::array<Value*, 4>& values) {
    for (const auto& [phi, value] : zip(variables, values))
      phi->addIncoming(value, builder.GetInsertBlock());
    builder.CreateBr(dispatch);
  };
  returnIf(
      builder.CreateAnd(builder.CreateIsNotNull(number), builder.CreateICmpNE(reached, expected)),
      1);
  Value* nextNumber = builder.CreateAdd(number, builder.getInt64(1));
  auto* nextScratch = cast<Instruction>(builder.CreatePtrAdd(scratch, builder.getInt64(cacheLine)));
  BasicBlock* samePhase = builder.newBlock();
  BasicBlock* newPhase = builder.newBlock();
  builder.CreateCondBr(builder.CreateICmpULT(nextNumber, blockCount), samePhase, newPhase);
  builder.SetInsertPoint(samePhase);
  goOn({phase, reached, nextNumber, nextScratch});
  builder.SetInsertPoint(newPhase);
  returnIf(builder.CreateIsNull(reached), 0);
  goOn({reached, zero, zero, firstScratch});

  const std::uint64_t size = keepInScratch(function, scratch, usedBytes, resumptions);
  nextScratch->setOperand(1, builder.getInt64(size));
  return size;
}

} // namespace kiln::translator
