//   %a = add nsw i32 %i, 1      int, as C++ has ruled out overflow
//   %b = add i32 %i, 1          uint, as it may wrap round
//   %c = and i32 %a, %b         uint, as one operand is
#include "emit/signs.hpp"

#include "emit/c_types.hpp"

namespace kiln::translator {

using namespace llvm;

bool Signs::isUnsigned(const Value& value) {
  const auto* instruction = dyn_cast<Instruction>(&value);
  if (!instruction) return false;
  if (const auto known = known_.find(&value); known != known_.end()) return known->second;
  const bool inferred = inferUnsigned(*instruction);
  return known_.try_emplace(&value, inferred).first->second;
}

bool Signs::inferUnsigned(const Instruction& instruction) {
  const auto operandIsUnsigned = [&](unsigned index) {
    return isUnsigned(*instruction.getOperand(index));
  };
  switch (instruction.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Shl: return !instruction.hasNoSignedWrap() || instruction.isShift();
  case Instruction::UDiv:
  case Instruction::URem:
  case Instruction::LShr:
  case Instruction::FPToUI:
  case Instruction::BitCast: return true;
  case Instruction::And:
  case Instruction::Or:
  case Instruction::Xor: return operandIsUnsigned(0) || operandIsUnsigned(1);
  case Instruction::Select: return operandIsUnsigned(1) || operandIsUnsigned(2);
  case Instruction::ZExt:
    return instruction.getType()->isIntegerTy(64) && !isBool(*instruction.getOperand(0));
  case Instruction::Trunc:
    return isNarrow(instruction) ||
           (operandIsUnsigned(0) && !asOpenClCall(*instruction.getOperand(0)));
  case Instruction::Freeze:
  case Instruction::ExtractValue: return operandIsUnsigned(0);
  case Instruction::Load:
    return places_.isUnsigned(*instruction.getOperand(0), *instruction.getType());
  case Instruction::AtomicRMW: {
    const AtomicRMWInst::BinOp operation = cast<AtomicRMWInst>(instruction).getOperation();
    if (operation >= AtomicRMWInst::Max) return operation >= AtomicRMWInst::UMax;
    return places_.isUnsigned(*instruction.getOperand(0), *instruction.getType());
  }
  case Instruction::AtomicCmpXchg: return true;
  case Instruction::Call: {
    const std::optional<OpenClCall> callee = asOpenClCall(instruction);
    return callee && callee->sign != Sign::Signed;
  }
  case Instruction::PHI:
    // To avoid cycles, a phi consults only operands whose sign is known or depends on no other
    // value.
    return any_of(instruction.operand_values(), [&](const Value* incoming) {
      const auto* source = dyn_cast<Instruction>(incoming);
      if (!source || known_.contains(source)) return isUnsigned(*incoming);
      return !isa<PHINode, SelectInst, FreezeInst, TruncInst>(source) &&
             !source->isBitwiseLogicOp() && isUnsigned(*source);
    });
  default: return false;
  }
}

} // namespace kiln::translator
