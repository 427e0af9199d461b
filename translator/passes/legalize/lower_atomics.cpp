//   atomicrmw add %p, 1 seq_cst    =>    fence; atomicrmw add %p, 1 monotonic; fence
//   load atomic %p monotonic       =>    atomicrmw add %p, 0 monotonic
//
// An operation that OpenCL lacks, or one on fewer than 32 bits, becomes a compare-exchange loop on
// the word that holds the value.
#include "passes/legalize/lower_atomics.hpp"

#include "model/ir.hpp"
#include "passes/support/markers.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace kiln::translator {
namespace {

using namespace llvm;

constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;

void fence(Builder& builder) {
  callOpenCl(builder, fenceHelper, builder.getVoidTy(), builder.getInt32(localFence | globalFence));
}

AtomicOrdering orderingOf(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return load->getOrdering();
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return store->getOrdering();
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return update->getOrdering();
  return cast<AtomicCmpXchgInst>(instruction).getMergedOrdering();
}

class AtomicLowering {
public:
  explicit AtomicLowering(const Access& access)
      : access_(access), builder_(access.instruction),
        bits_(builder_.getIntNTy(static_cast<unsigned>(8 * access.size()))) {}

  void lower() {
    Instruction& instruction = *access_.instruction;
    const AtomicOrdering ordering = orderingOf(instruction);
    if (isReleaseOrStronger(ordering)) fence(builder_);
    Value* result = isa<AtomicCmpXchgInst>(instruction) ? compareExchange() : update();
    if (isAcquireOrStronger(ordering)) fence(builder_);
    replaceInstruction(instruction, isa<StoreInst>(instruction) ? nullptr : result);
  }

private:
  [[nodiscard]] bool isNarrow() const { return access_.size() < 4; }
  Value* toBits(Value* value) { return builder_.CreateBitOrPointerCast(value, bits_); }
  Value* fromBits(Value* value) { return builder_.CreateBitOrPointerCast(value, access_.type); }

  Value* swapIfEqual(Value* pointer, Value* expected, Value* desired) {
    return builder_.CreateExtractValue(
        builder_.CreateAtomicCmpXchg(pointer, expected, desired, MaybeAlign(), relaxed, relaxed),
        0);
  }

  Value* compareExchange() {
    Value* expected = toBits(access_.instruction->getOperand(1));
    Value* desired = toBits(access_.stored);
    Value* old = isNarrow() ? loop([&](Value* now) {
      return builder_.CreateSelect(builder_.CreateICmpEQ(now, expected), desired, now);
    })
                            : swapIfEqual(access_.pointer(), expected, desired);
    Value* result = builder_.CreateInsertValue(PoisonValue::get(access_.instruction->getType()),
                                               fromBits(old), 0);
    return builder_.CreateInsertValue(result, builder_.CreateICmpEQ(old, expected), 1);
  }

  /// OpenCL C 1.2 has no atomic load or store, so they become an addition of zero and an exchange.
  Value* update() {
    const auto* given = dyn_cast<AtomicRMWInst>(access_.instruction);
    const AtomicRMWInst::BinOp operation = given            ? given->getOperation()
                                           : access_.stored ? AtomicRMWInst::Xchg
                                                            : AtomicRMWInst::Add;
    const bool isReal = AtomicRMWInst::isFPOperation(operation);
    Value* operand = !access_.stored ? Constant::getNullValue(bits_)
                     : isReal        ? access_.stored
                                     : toBits(access_.stored);
    if (!isNarrow() && (operation == AtomicRMWInst::FAdd || operation == AtomicRMWInst::FSub))
      return builder_.CreateAtomicRMW(
          AtomicRMWInst::FAdd, access_.pointer(),
          operation == AtomicRMWInst::FSub ? builder_.CreateFNeg(operand) : operand, MaybeAlign(),
          relaxed);
    if (!isNarrow() && operation <= AtomicRMWInst::UMin && operation != AtomicRMWInst::Nand)
      return fromBits(
          builder_.CreateAtomicRMW(operation, access_.pointer(), operand, MaybeAlign(), relaxed));
    return fromBits(loop([&](Value* now) {
      return toBits(
          buildAtomicRMWValue(operation, builder_, isReal ? fromBits(now) : now, operand));
    }));
  }

  /// Repeats a compare-exchange on the word that holds the value, and gives the old value. The
  /// first guess is zero, because a plain load would be a data race.
  Value* loop(function_ref<Value*(Value*)> change) {
    Type* word = isNarrow() ? builder_.getInt32Ty() : bits_;
    Value* pointer = access_.pointer();
    Value* shift = Constant::getNullValue(word);
    if (isNarrow()) {
      Value* byte = keepDeviceAddresses(
          builder_.CreateAnd(builder_.CreatePtrToInt(pointer, builder_.getInt64Ty()), 3));
      pointer = builder_.CreateGEP(builder_.getInt8Ty(), pointer, builder_.CreateNeg(byte));
      shift = builder_.CreateShl(builder_.CreateTrunc(byte, word), 3);
    }
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* after = before->splitBasicBlock(access_.instruction);
    BasicBlock* body = BasicBlock::Create(builder_.getContext(), "", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, body);

    builder_.SetInsertPoint(body);
    PHINode* guess = builder_.CreatePHI(word, 2);
    suggestSourceName(*guess, "guess");
    Value* old = builder_.CreateTrunc(builder_.CreateLShr(guess, shift), bits_);
    Value* desired = change(old);
    if (isNarrow())
      desired = builder_.CreateXor(
          guess,
          builder_.CreateShl(builder_.CreateZExt(builder_.CreateXor(old, desired), word), shift));
    Value* seen = swapIfEqual(pointer, guess, desired);
    suggestSourceName(*seen, "seen");
    builder_.CreateCondBr(builder_.CreateICmpEQ(seen, guess), after, body);
    guess->addIncoming(Constant::getNullValue(word), before);
    guess->addIncoming(seen, body);
    builder_.SetInsertPoint(access_.instruction);
    return old;
  }

  Access access_;
  Builder builder_;
  Type* bits_;
};

} // namespace

void lowerAtomics(Function& function) {
  for (const Access& access : accessesOf(function))
    if (access.instruction->isAtomic() && !isWideAtomic(access))
      AtomicLowering(*asAccess(*access.instruction)).lower();
  for (FenceInst* instruction : instructionsOf<FenceInst>(function)) {
    Builder builder(instruction);
    if (instruction->getSyncScopeID() != SyncScope::SingleThread) fence(builder);
    instruction->eraseFromParent();
  }
}

} // namespace kiln::translator
