#include "kernel_ir/instruction_builder.hpp"

#include "analysis/wrapped_index.hpp"
#include "model/ir.hpp"
#include "model/refusal.hpp"

#include <llvm/IR/PatternMatch.h>

namespace kiln::translator {

using namespace llvm;
using namespace llvm::PatternMatch;
using ir::Op;
using ir::Ref;

InstructionBuilder::InstructionBuilder(const LoweredVariant& variant, ir::Interface interface,
                                       bool isForBounds)
    : ir::Builder(std::move(interface)), isForBounds_(isForBounds) {
  for (const auto& [index, array] : enumerate(variant.arrays))
    arrays_[array.placeholder] = std::int32_t(index);
  for (const auto& [index, parameter] : enumerate(variant.parameters))
    parameters_[parameter.placeholder] = std::int32_t(index);
}

Ref InstructionBuilder::of(const Value& value) {
  if (const auto known = values_.find(&value); known != values_.end()) return known->second;
  const ir::Type type = typeOf(*value.getType());
  if (const auto* integer = dyn_cast<ConstantInt>(&value))
    return constant(type, std::int64_t(integer->getZExtValue()));
  if (const auto* real = dyn_cast<ConstantFP>(&value))
    return constant(type, std::int64_t(real->getValue().bitcastToAPInt().getZExtValue()));
  return isa<Constant>(value) ? constant(type, 0) : ir::none;
}

void InstructionBuilder::translate(Instruction& instruction) {
  const Ref first = kernel().size();
  Ref ref = valueFor(instruction);
  if (ref >= first) sources_.emplace_back(ref, &instruction);
  if (isa<LoadInst>(instruction) && (ref < first || instruction.hasMetadata(hoistedMetadata)))
    kernel().arrays[kernel()[ref].array].isReadEarly = true;
  if (isWrappedIndex(instruction)) ref = add(Op::Conceal, kernel()[ref].type, {ref});
  bind(instruction, ref);
}

std::vector<const Instruction*> InstructionBuilder::findSources() const {
  std::vector<const Instruction*> sources(kernel().size());
  for (const auto& [ref, instruction] : sources_) sources[ref] = instruction;
  return sources;
}

Ref InstructionBuilder::valueFor(Instruction& instruction) {
  const ir::Type type = typeOf(*instruction.getType());
  if (isPlaceholder(instruction)) {
    // A placeholder that nothing uses has no parameter.
    if (instruction.getType()->isPointerTy() || instruction.use_empty()) return constant(type, 0);
    return argument(parameters_.at(&instruction));
  }
  const auto* call = dyn_cast<CallInst>(&instruction);
  // The kernel is refused, and is read only to find its other faults.
  if (call && calleeName(*call) == unknownFunction) return constant(type, 0);
  if (call && calleeName(*call) == withinFunction) {
    const Ref first = of(*call->getArgOperand(1));
    if (!isForBounds_) {
      return add({Op::StandIn,
                  type,
                  {of(*call->getArgOperand(0)), first, of(*call->getArgOperand(2))},
                  cast<ConstantInt>(call->getArgOperand(3))->getSExtValue()});
    }
    // The remainder changes no value, and shows the range.
    const Ref distance = add(Op::Subtract, type, {of(*call->getArgOperand(0)), first});
    return add(Op::Add, type,
               {first, add(Op::UnsignedRemainder, type, {distance, of(*call->getArgOperand(2))})});
  }
  // Only the old value of a compare-exchange is ever taken.
  if (isa<FreezeInst, ExtractValueInst>(instruction)) return of(*instruction.getOperand(0));
  if (const auto* element = dyn_cast<GetElementPtrInst>(&instruction)) return offset(*element);
  if (const auto* compare = dyn_cast<ICmpInst>(&instruction)) return comparison(*compare);
  if (const auto* compare = dyn_cast<FCmpInst>(&instruction)) {
    if (compare->getPredicate() == CmpInst::FCMP_FALSE) return ir::never;
    if (compare->getPredicate() == CmpInst::FCMP_TRUE) return ir::always;
  }
  if (isa<BinaryOperator>(instruction) && type == ir::Type::Bool)
    return logic(cast<BinaryOperator>(instruction));
  if (isa<CastInst>(instruction) && instruction.getOperand(0)->getType()->isIntegerTy(1)) {
    const Value& source = *instruction.getOperand(0);
    if (isa<SExtInst, ZExtInst>(instruction))
      return extendBool(source, type, isa<SExtInst>(instruction));
    if (isa<SIToFPInst>(instruction))
      return add(Op::SignedToReal, type, {extendBool(source, ir::Type::I32, true)});
  }
  return withOperands(instruction);
}

Ref InstructionBuilder::withOperands(const Instruction& instruction) {
  ir::Instruction made = operationOf(instruction);
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call || made.operation().signature.immediate.empty())
    for (const Value* operand : call ? call->args() : instruction.operands())
      made.operands.push_back(of(*operand));

  if (made.op == Op::Store) std::swap(made.operands[0], made.operands[1]);
  if (made.operation().family == ir::Family::Access)
    made.array = arrays_.at(&arrayOfElement(*instruction.getOperand(made.op == Op::Store ? 1 : 0)));
  if (made.op == Op::ShiftLeft) {
    const std::int64_t bits = kernel().constantAt(made.operand(1)).value_or(-1);
    if (bits >= 0 && bits < 8 * sizeOf(made.type) - 1) {
      made.op = Op::Multiply;
      made.operands[1] = constant(made.type, std::int64_t{1} << bits);
    }
  }
  // The runtime checks that a range's ids fit the types that they are cut to.
  if (made.op == Op::Truncate && made.type == ir::Type::I32 &&
      is_contained({Op::GlobalId, Op::LocalId}, kernel()[made.operand(0)].op))
    made.flags = ir::Instruction::noWrap;
  return add(std::move(made));
}

Ref InstructionBuilder::logic(const BinaryOperator& operation) {
  if (const Value* inner = nullptr; match(&operation, m_Not(m_Value(inner))))
    return negation(of(*inner));
  ir::Refs operands{of(*operation.getOperand(0)), of(*operation.getOperand(1))};
  switch (operation.getOpcode()) {
  case Instruction::And:
  case Instruction::Mul: return add(Op::And, ir::Type::Bool, std::move(operands));
  case Instruction::Or: return add(Op::Or, ir::Type::Bool, std::move(operands));
  case Instruction::Xor:
  case Instruction::Add:
  case Instruction::Sub: return add(Op::BitXor, ir::Type::Bool, std::move(operands));
  default: throw unexpected(operation);
  }
}

Ref InstructionBuilder::extendBool(const Value& value, ir::Type type, bool isSigned) {
  return add(Op::Select, type, {of(value), constant(type, isSigned ? -1 : 1), constant(type, 0)});
}

/// Every comparison is `==` or `<`, or the negation of one.
Ref InstructionBuilder::comparison(const ICmpInst& compare) {
  ir::Refs operands;
  for (const Value* operand : compare.operands())
    operands.push_back(operand->getType()->isIntegerTy(1)
                           ? extendBool(*operand, ir::Type::I32, true)
                           : of(*operand));
  CmpInst::Predicate predicate = compare.getPredicate();
  const bool isNegated = predicate == CmpInst::ICMP_NE || CmpInst::isNonStrictPredicate(predicate);
  if (isNegated) predicate = CmpInst::getInversePredicate(predicate);
  if (ICmpInst::isGT(predicate)) std::swap(operands[0], operands[1]);
  const Op op = compare.isEquality()   ? Op::Equal
                : compare.isUnsigned() ? Op::UnsignedLess
                                       : Op::SignedLess;
  const Ref test = add(op, ir::Type::Bool, std::move(operands));
  return isNegated ? negation(test) : test;
}

Ref InstructionBuilder::offset(const GetElementPtrInst& element) {
  const DataLayout& layout = element.getDataLayout();
  const auto size = std::int64_t(layout.getTypeAllocSize(element.getSourceElementType()));
  const Ref start =
      add(Op::Multiply, ir::Type::I64,
          {resize(of(*element.getOperand(1)), ir::Type::I64), constant(ir::Type::I64, size)});
  auto* record = dyn_cast<StructType>(element.getSourceElementType());
  if (!record) return start;
  const auto field =
      std::int64_t(layout.getStructLayout(record)->getElementOffset(fieldOfElement(element)));
  return add(Op::Add, ir::Type::I64, {start, constant(ir::Type::I64, field)});
}

} // namespace kiln::translator
