//   %a = load half %p          =>    %a = load i16 %p
//   %s = fadd half %a, %a            %s = floatToHalf(halfToFloat(%a) + halfToFloat(%a))
//
// A float has more than twice a half's digits, so rounding twice gives what rounding once would.
// Each instruction is replaced on its own, between bit casts that the next simplification removes.
#include "passes/legalize/lower_halves.hpp"

#include "passes/support/markers.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace kiln::translator {
namespace {

using namespace llvm;

bool isHalfValue(const Value* value) { return value->getType()->isHalfTy(); }

Value* bitsOfHalf(Builder& builder, Value* half) {
  return builder.CreateBitCast(half, builder.getInt16Ty());
}

Value* widenHalf(Builder& builder, Value* half) {
  return callLibrary(builder, "halfToFloat",
                     builder.CreateZExt(bitsOfHalf(builder, half), builder.getInt32Ty()));
}

Value* roundToHalf(Builder& builder, Value* real) {
  Value* bits =
      callLibrary(builder, real->getType()->isFloatTy() ? "floatToHalf" : "doubleToHalf", real);
  return builder.CreateBitCast(builder.CreateTrunc(bits, builder.getInt16Ty()),
                               builder.getHalfTy());
}

/// For an instruction that only moves its value.
Value* moveAsBits(Instruction& instruction) {
  Builder builder(&instruction);
  Instruction* copy = builder.Insert(instruction.clone(), instruction.getName());
  for (Use& operand : copy->operands()) {
    if (!isHalfValue(operand)) continue;
    auto* phi = dyn_cast<PHINode>(copy);
    builder.SetInsertPoint(phi ? phi->getIncomingBlock(operand)->getTerminator() : copy);
    Value* bits = bitsOfHalf(builder, operand);
    if (phi) phi->setIncomingValueForBlock(phi->getIncomingBlock(operand), bits);
    operand = bits;
  }
  if (!isHalfValue(&instruction)) return nullptr;
  copy->mutateType(builder.getInt16Ty());
  builder.SetInsertPoint(isa<PHINode>(copy) ? &*copy->getParent()->getFirstInsertionPt()
                                            : &instruction);
  return builder.CreateBitCast(copy, builder.getHalfTy());
}

Value* computeAsFloat(Instruction& instruction) {
  Builder builder(&instruction);
  auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  SmallVector<Value*> operands;
  for (Value* operand : intrinsic ? intrinsic->args() : instruction.operands())
    operands.push_back(isHalfValue(operand) ? widenHalf(builder, operand) : operand);
  Type* type = isHalfValue(&instruction) ? builder.getFloatTy() : instruction.getType();
  Value* result = nullptr;
  if (isa<FPTruncInst>(instruction))
    result = operands[0];
  else if (const auto* conversion = dyn_cast<CastInst>(&instruction))
    result = builder.CreateCast(conversion->getOpcode(), operands[0], type);
  else if (const auto* comparison = dyn_cast<FCmpInst>(&instruction))
    result = builder.CreateFCmp(comparison->getPredicate(), operands[0], operands[1]);
  else if (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::fmuladd)
    result = builder.CreateFAdd(
        widenHalf(builder, roundToHalf(builder, builder.CreateFMul(operands[0], operands[1]))),
        operands[2]);
  else if (intrinsic)
    result = builder.CreateIntrinsic(type, intrinsic->getIntrinsicID(), operands);
  else
    result = builder.CreateNAryOp(instruction.getOpcode(), operands);
  return isHalfValue(&instruction) ? roundToHalf(builder, result) : result;
}

bool canComputeAsFloat(const Instruction& instruction) {
  if (isa<FPTruncInst>(instruction)) {
    const Type& from = *instruction.getOperand(0)->getType();
    return from.isFloatTy() || from.isDoubleTy();
  }
  // A float holds every half as a normal number, so a test of its class would be wrong.
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  if (intrinsic) return intrinsic->getIntrinsicID() != Intrinsic::is_fpclass;
  return isa<CastInst, FCmpInst, BinaryOperator, UnaryOperator>(instruction) &&
         !isa<BitCastInst>(instruction);
}

} // namespace

bool lowerHalves(Function& function) {
  bool changed = false;
  for (Instruction* instruction : instructionsOf<Instruction>(function)) {
    if (!isHalfValue(instruction) && none_of(instruction->operand_values(), isHalfValue)) continue;
    const bool moves = isa<LoadInst, StoreInst, PHINode, SelectInst, FreezeInst>(instruction);
    if (!moves && !canComputeAsFloat(*instruction)) continue;
    replaceInstruction(*instruction,
                       moves ? moveAsBits(*instruction) : computeAsFloat(*instruction));
    changed = true;
  }
  return changed;
}

} // namespace kiln::translator
