#include "merge/step_builder.hpp"

#include "analysis/wrapped_index.hpp"
#include "model/ir.hpp"

#include <llvm/IR/PatternMatch.h>

namespace kiln::translator {

using namespace llvm;
using namespace llvm::PatternMatch;
using detail::Scalar;
using detail::Step;

Scalar scalarOf(const Type& type) {
  if (type.isFloatingPointTy()) return type.isFloatTy() ? Scalar::Float : Scalar::Double;
  if (type.isPointerTy()) return Scalar::Long;
  switch (type.isIntegerTy() ? type.getIntegerBitWidth() : 0) {
  case 1: return Scalar::Bool;
  case 8: return Scalar::Char;
  case 16: return Scalar::Short;
  case 32: return Scalar::Int;
  case 64: return Scalar::Long;
  default: return Scalar::None;
  }
}

std::int32_t StepBuilder::add(Op op, Scalar type, std::array<std::int32_t, 3> operands,
                              std::int64_t number, std::uint8_t flags) {
  steps.push_back({{op, type, flags, 0, operands[0], operands[1], operands[2], number}});
  return static_cast<std::int32_t>(steps.size() - 1);
}

std::int32_t StepBuilder::constant(Scalar type, std::int64_t value) {
  const auto [entry, isNew] = constants_.try_emplace({type, value});
  if (isNew) entry->second = add(Op::Constant, type, {none, none, none}, value);
  return entry->second;
}

std::int32_t StepBuilder::negation(std::int32_t value) {
  if (steps[value].op == Op::Constant) return truth(steps[value].number == 0);
  return add(Op::Not, Scalar::Bool, {value, none, none});
}

std::int32_t StepBuilder::both(std::int32_t first, std::int32_t second) {
  if (steps[first].op == Op::Constant) return steps[first].number != 0 ? second : first;
  if (steps[second].op == Op::Constant) return steps[second].number != 0 ? first : second;
  return add(Op::And, Scalar::Bool, {first, second, none});
}

std::int32_t StepBuilder::either(std::int32_t first, std::int32_t second) {
  if (steps[first].op == Op::Constant) return steps[first].number != 0 ? first : second;
  if (steps[second].op == Op::Constant) return steps[second].number != 0 ? second : first;
  return add(Op::Or, Scalar::Bool, {first, second, none});
}

std::int32_t StepBuilder::of(const Value& value) {
  if (const auto known = values_.find(&value); known != values_.end()) return known->second;
  const Scalar type = scalarOf(*value.getType());
  if (const auto* integer = dyn_cast<ConstantInt>(&value))
    return type == Scalar::Bool ? truth(integer->isOne()) : constant(type, integer->getSExtValue());
  if (!isa<Constant>(value)) return none;
  if (!value.getType()->isFloatingPointTy()) return constant(type, 0);
  const std::int32_t real = add(Op::Constant, type, {none, none, none});
  steps[real].origin = &value;
  return values_[&value] = real;
}

void StepBuilder::translate(Instruction& instruction) {
  const std::size_t first = steps.size();
  const std::int32_t step = stepFor(instruction);
  if (std::cmp_greater_equal(step, first) && steps[step].op != Op::Constant)
    steps[step].origin = &instruction;
  bind(instruction, step);
}

std::int32_t StepBuilder::withOperands(Op op, const Instruction& instruction, std::uint8_t flags) {
  std::array operands{none, none, none};
  const auto* call = dyn_cast<CallInst>(&instruction);
  for (const auto& [index, operand] : enumerate(call ? call->args() : instruction.operands()))
    operands.at(index) = of(*operand);
  return add(op, scalarOf(*instruction.getType()), operands, 0, flags);
}

std::int32_t StepBuilder::stepFor(Instruction& instruction) {
  const Scalar type = scalarOf(*instruction.getType());
  if (isPlaceholder(instruction))
    return instruction.getType()->isPointerTy() ? constant(type, 0)
                                                : add(Op::Argument, type, {none, none, none});
  if (const auto callee = asOpenClCall(instruction); callee && callee->name == "get_global_id")
    return add(Op::Id, type, {none, none, none},
               cast<ConstantInt>(instruction.getOperand(0))->getSExtValue());
  if (const std::optional<Access> access = asAccess(instruction)) {
    const std::int32_t step =
        isa<StoreInst>(instruction)
            ? add(Op::Store, type, {of(*access->pointer()), of(*access->stored), none})
            : withOperands(access->stored ? Op::Atomic : Op::Load, instruction);
    steps[step].type = scalarOf(*access->type);
    return step;
  }
  if (isa<FreezeInst, ExtractValueInst>(instruction)) return of(*instruction.getOperand(0));
  if (const auto* element = dyn_cast<GetElementPtrInst>(&instruction)) return offset(*element);
  if (isWrappedIndex(instruction)) return withOperands(Op::Expression, instruction);
  if (isa<SelectInst>(instruction)) return withOperands(Op::Select, instruction);

  const bool takesBool = instruction.getOperand(0)->getType()->isIntegerTy(1);
  std::int32_t step = none;
  if (const auto* operation = dyn_cast<BinaryOperator>(&instruction))
    step = arithmetic(*operation);
  else if (isa<ICmpInst>(instruction) && !takesBool)
    step = comparison(cast<ICmpInst>(instruction));
  else if (isa<SExtInst, ZExtInst, TruncInst>(instruction) && !takesBool && type != Scalar::Bool)
    step =
        withOperands(Op::Convert, instruction, isa<ZExtInst>(instruction) ? Step::isUnsigned : 0);
  else if (isa<SExtInst, ZExtInst>(instruction))
    step = add(Op::Select, type,
               {of(*instruction.getOperand(0)), constant(type, isa<SExtInst>(instruction) ? -1 : 1),
                constant(type, 0)});
  return step != none ? step : withOperands(Op::Expression, instruction);
}

std::int32_t StepBuilder::arithmetic(const BinaryOperator& operation) {
  const Scalar type = scalarOf(*operation.getType());
  const Value* inner = nullptr;
  if (type == Scalar::Bool) {
    if (match(&operation, m_Not(m_Value(inner)))) return negation(of(*inner));
    if (operation.getOpcode() == Instruction::And) return withOperands(Op::And, operation);
    return operation.getOpcode() == Instruction::Or ? withOperands(Op::Or, operation) : none;
  }
  const std::uint8_t wrap = isa<OverflowingBinaryOperator>(operation) && operation.hasNoSignedWrap()
                                ? Step::cannotWrap
                                : 0;
  const auto* known = dyn_cast<ConstantInt>(operation.getOperand(1));
  const bool isShift = known && known->getValue().ult(known->getBitWidth() - 1);
  const std::int32_t left = of(*operation.getOperand(0));
  switch (operation.getOpcode()) {
  case Instruction::Add: return withOperands(Op::Add, operation, wrap);
  case Instruction::Sub: return withOperands(Op::Subtract, operation, wrap);
  case Instruction::Mul: return withOperands(Op::Multiply, operation, wrap);
  case Instruction::SDiv: return withOperands(Op::Divide, operation);
  case Instruction::UDiv: return withOperands(Op::Divide, operation, Step::isUnsigned);
  case Instruction::SRem: return withOperands(Op::Remainder, operation);
  case Instruction::URem: return withOperands(Op::Remainder, operation, Step::isUnsigned);
  case Instruction::Shl:
    return isShift ? add(Op::Multiply, type,
                         {left, constant(type, std::int64_t{1} << known->getZExtValue()), none}, 0,
                         wrap)
                   : none;
  case Instruction::AShr:
  case Instruction::LShr:
    return isShift ? add(Op::ShiftRight, type, {left, none, none}, known->getSExtValue(),
                         operation.getOpcode() == Instruction::LShr ? Step::isUnsigned : 0)
                   : none;
  case Instruction::And:
    return known && known->getValue().isMask() && known->getValue().countl_zero() > 1
               ? add(Op::LowBits, type, {left, none, none}, known->getValue().countr_one())
               : none;
  default: return none;
  }
}

std::int32_t StepBuilder::comparison(const ICmpInst& compare) {
  std::int32_t left = of(*compare.getOperand(0));
  std::int32_t right = of(*compare.getOperand(1));
  CmpInst::Predicate predicate = compare.getPredicate();
  const bool isNegated = predicate == CmpInst::ICMP_NE || CmpInst::isNonStrictPredicate(predicate);
  if (isNegated) predicate = CmpInst::getInversePredicate(predicate);
  if (ICmpInst::isGT(predicate)) std::swap(left, right);
  const std::int32_t step =
      add(compare.isEquality() ? Op::Equal : Op::Less, Scalar::Bool, {left, right, none}, 0,
          compare.isUnsigned() ? Step::isUnsigned : 0);
  return isNegated ? negation(step) : step;
}

std::int32_t StepBuilder::offset(const GetElementPtrInst& element) {
  const DataLayout& layout = element.getDataLayout();
  std::int32_t index = of(*element.getOperand(1));
  if (steps[index].type != Scalar::Long)
    index = add(Op::Convert, Scalar::Long, {index, none, none});
  const auto size = std::int64_t(layout.getTypeAllocSize(element.getSourceElementType()));
  const std::int32_t start =
      add(Op::Multiply, Scalar::Long, {index, constant(Scalar::Long, size), none});
  auto* record = dyn_cast<StructType>(element.getSourceElementType());
  if (!record) return start;
  const auto field =
      std::int64_t(layout.getStructLayout(record)->getElementOffset(fieldOfElement(element)));
  return add(Op::Add, Scalar::Long, {start, constant(Scalar::Long, field), none});
}

} // namespace kiln::translator
