// The few InstCombine folds that kernels need. Most undo the calling convention, which passes a
// small struct as one integer, and so leaves this behind after inlining:
//
//   %pair = or (zext %x), (shl (zext %y), 32)
//   %first = trunc %pair                          =>    %first is %x
//   %second = trunc (lshr %pair, 32)                    %second is %y
#include "passes/simplify/peepholes.hpp"

#include "model/ir.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// Skips the masks and `or`s that cannot affect the demanded bits, `wanted`.
Value* withoutPacking(Value* value, const APInt& wanted, const DataLayout& layout) {
  Value* left = nullptr;
  Value* right = nullptr;
  const APInt* mask = nullptr;
  while (true) {
    const auto isZero = [&](const Value* part) {
      return wanted.isSubsetOf(computeKnownBits(part, layout).Zero);
    };
    if (match(value, m_And(m_Value(left), m_APInt(mask))) && wanted.isSubsetOf(*mask))
      value = left;
    else if (match(value, m_Or(m_Value(left), m_Value(right))) && isZero(right))
      value = left;
    else if (match(value, m_Or(m_Value(left), m_Value(right))) && isZero(left))
      value = right;
    else
      return value;
  }
}

Value* simplifyTruncation(TruncInst& truncation) {
  Type* type = truncation.getType();
  Value* source = truncation.getOperand(0);
  const unsigned width = source->getType()->getIntegerBitWidth();
  Builder builder(&truncation);
  Value* inner = withoutPacking(source, APInt::getLowBitsSet(width, type->getIntegerBitWidth()),
                                truncation.getDataLayout());
  if (isa<ZExtInst, SExtInst, TruncInst>(inner))
    return builder.CreateIntCast(cast<CastInst>(inner)->getOperand(0), type, isa<SExtInst>(inner));
  return inner == source ? nullptr : builder.CreateTrunc(inner, type);
}

Value* simplifyRightShift(Instruction& shift, const APInt& amount) {
  const unsigned width = amount.getBitWidth();
  if (amount.uge(width)) return nullptr;
  const auto bits = static_cast<unsigned>(amount.getZExtValue());
  Value* inner = withoutPacking(shift.getOperand(0), APInt::getBitsSetFrom(width, bits),
                                shift.getDataLayout());
  Value* shifted = nullptr;
  if (match(inner, m_Shl(m_Value(shifted), m_SpecificInt(amount))) &&
      computeKnownBits(shifted, shift.getDataLayout()).countMinLeadingZeros() >= bits)
    return shifted;
  return inner == shift.getOperand(0) ? nullptr : Builder(&shift).CreateLShr(inner, bits);
}

Value* simplified(Instruction& instruction) {
  if (isa<FreezeInst>(instruction)) {
    Value* operand = instruction.getOperand(0);
    return isa<UndefValue>(operand) ? Constant::getNullValue(operand->getType()) : operand;
  }
  if (!instruction.getType()->isIntegerTy()) return nullptr;
  if (auto* truncation = dyn_cast<TruncInst>(&instruction)) return simplifyTruncation(*truncation);
  Value* inner = nullptr;
  const APInt* amount = nullptr;
  if (match(&instruction, m_LShr(m_Value(), m_APInt(amount))))
    return simplifyRightShift(instruction, *amount);
  if (match(&instruction, m_ZExtOrSExt(m_ZExt(m_Value(inner)))))
    return Builder(&instruction).CreateZExt(inner, instruction.getType());
  if (match(&instruction, m_SExt(m_SExt(m_Value(inner)))))
    return Builder(&instruction).CreateSExt(inner, instruction.getType());
  return nullptr;
}

} // namespace

void runPeepholes(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (isa<AssumeInst>(instruction) || instruction.isLifetimeStartOrEnd())
      instruction.eraseFromParent();
    else if (Value* value = simplified(instruction); value && value != &instruction)
      replaceInstruction(instruction, value);
  }
}

} // namespace kiln::translator
