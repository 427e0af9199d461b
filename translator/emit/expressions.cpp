//   %sum = add nsw i32 %a, %b
//   %half = lshr i32 %sum, 1             =>    out[i] = (uint)(a + b) >> 1;
//   store %half, (getelementptr %out, %i)
//
// `Variables` says which operands are printed in place, and `Signs` which C type each value has.
#include "emit/expressions.hpp"

#include "analysis/wrapped_index.hpp"
#include "emit/c_types.hpp"
#include "ir/opencl/prelude.hpp"
#include "kernel_ir/operations.hpp"
#include "model/refusal.hpp"

#include <llvm/IR/PatternMatch.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;
using enum Precedence;

Expression constant(const Constant& value, bool isUnsigned) {
  std::string text = literal(value, isUnsigned);
  const Precedence precedence = text.starts_with("-") ? Unary : Primary;
  return {std::move(text), precedence};
}

std::pair<StringRef, Precedence> operatorOf(unsigned opcode) {
  switch (opcode) {
  case Instruction::Add:
  case Instruction::FAdd: return {"+", Sum};
  case Instruction::Sub:
  case Instruction::FSub: return {"-", Sum};
  case Instruction::Mul:
  case Instruction::FMul: return {"*", Product};
  case Instruction::SDiv:
  case Instruction::UDiv:
  case Instruction::FDiv: return {"/", Product};
  case Instruction::SRem:
  case Instruction::URem: return {"%", Product};
  case Instruction::Shl: return {"<<", Shift};
  case Instruction::LShr:
  case Instruction::AShr: return {">>", Shift};
  case Instruction::And: return {"&", BitAnd};
  case Instruction::Or: return {"|", BitOr};
  case Instruction::Xor: return {"^", BitXor};
  default: return {"", Primary};
  }
}

StringRef relationOf(CmpInst::Predicate predicate) {
  const StringRef name = CmpInst::getPredicateName(predicate).take_back(2);
  return name == "eq"   ? "=="
         : name == "ne" ? "!="
         : name == "lt" ? "<"
         : name == "le" ? "<="
         : name == "gt" ? ">"
                        : ">=";
}

} // namespace

ExpressionWriter::ExpressionWriter(const LoweredVariant& variant, const Variables& variables,
                                   const std::vector<ArraySpelling>& arrays, Namer& namer)
    : variables_(variables), namer_(namer), places_(arrays), signs_(places_) {
  for (const ArraySpelling& spelling : arrays) names_[spelling.array->placeholder] = spelling.name;
  for (const Parameter& parameter : variant.parameters) {
    if (!parameter.placeholder || places_.isArray(*parameter.placeholder)) continue;
    names_[parameter.placeholder] = namer.unique(parameter.name);
    signs_.set(*parameter.placeholder, parameter.isUnsigned);
  }
}

const std::string& ExpressionWriter::nameOf(const Value& variable) {
  const auto [entry, isNew] = names_.try_emplace(&variable);
  if (isNew)
    entry->second = namer_.unique(variables_.vectorOf(variable)
                                      ? places_.arrayOf(*getLoadStorePointerOperand(&variable)).name
                                      : sourceName(variable));
  return entry->second;
}

std::string ExpressionWriter::typeOf(const Value& variable) {
  if (const VectorAccess* vector = variables_.vectorOf(variable))
    return places_.vectorType(*vector);
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&variable);
  return typeName(*(exchange ? exchange->getCompareOperand() : &variable)->getType(),
                  isUnsigned(variable));
}

Expression ExpressionWriter::use(const Value& value) {
  if (const auto* known = dyn_cast<Constant>(&value)) return constant(*known, false);
  if (!isa<Instruction>(value)) throw unexpected(value);
  if (const VectorAccess* vector = variables_.vectorOf(value))
    return {nameOf(*vector->anchor) + "." +
            "xyzw"[find(vector->components, &value) - vector->components.begin()]};
  return variables_.isNested(value) ? compute(llvm::cast<Instruction>(value))
                                    : Expression{nameOf(value)};
}

Expression ExpressionWriter::cast(const Type& type, bool isUnsigned, const Expression& value) {
  return unary("(" + typeName(type, isUnsigned) + ")", value);
}

Expression ExpressionWriter::assigned(const Value& value, bool toUnsigned) {
  const auto* known = dyn_cast<Constant>(&value);
  return known ? constant(*known, toUnsigned) : use(value);
}

Expression ExpressionWriter::operand(const Value& value, bool asUnsigned) {
  if (isa<Constant>(value) || !value.getType()->isIntegerTy() || isBool(value) ||
      isUnsigned(value) == asUnsigned)
    return assigned(value, asUnsigned);
  // One cast can do the work of two.
  const auto* inner = dyn_cast<CastInst>(&value);
  if (inner && variables_.isNested(value) && isa<SExtInst, ZExtInst, TruncInst>(inner))
    return conversion(*inner, asUnsigned);
  return cast(*value.getType(), asUnsigned, use(value));
}

/// A small constant needs no suffix next to an operand that has the right type.
Expression ExpressionWriter::beside(const Value& value, const Value& other, bool asUnsigned) {
  const auto* known = dyn_cast<ConstantInt>(&value);
  if (known && !isBool(value) && !isa<Constant>(other) && known->getValue().ult(1U << 16) &&
      !known->isNegative())
    return {std::to_string(known->getZExtValue())};
  return operand(value, asUnsigned);
}

Expression ExpressionWriter::condition(const Value& value, bool isNegated) {
  if (!isNegated) return use(value);
  const Value* inner = nullptr;
  if (variables_.isNested(value)) {
    if (const auto* compare = dyn_cast<CmpInst>(&value))
      return comparison(*compare, compare->getInversePredicate());
    if (match(&value, m_Not(m_Value(inner)))) return use(*inner);
  }
  return unary("!", use(value));
}

Expression ExpressionWriter::compute(const Instruction& instruction) {
  const Expression result = unconcealed(instruction);
  return isWrappedIndex(instruction) ? call("kiln_conceal", result) : result;
}

Expression ExpressionWriter::unconcealed(const Instruction& instruction) {
  if (const VectorAccess* vector = variables_.vectorOf(instruction)) return vectorAccess(*vector);
  const Value& first = *instruction.getOperand(0);
  if (const auto* operation = dyn_cast<BinaryOperator>(&instruction))
    return isBool(instruction) ? logic(instruction) : arithmetic(*operation);
  if (const auto* compare = dyn_cast<CmpInst>(&instruction))
    return comparison(*compare, compare->getPredicate());
  if (const auto* converted = dyn_cast<CastInst>(&instruction))
    return conversion(*converted, isUnsigned(instruction));
  if (const auto* select = dyn_cast<SelectInst>(&instruction)) return selection(*select);
  if (const std::optional<OpenClCall> callee = asOpenClCall(instruction))
    return builtin(llvm::cast<CallInst>(instruction), *callee);
  switch (instruction.getOpcode()) {
  case Instruction::FNeg: return unary("-", use(first));
  case Instruction::Freeze: return use(first);
  case Instruction::ExtractValue:
    if (!isa<AtomicCmpXchgInst>(first) || isBool(instruction)) break;
    return use(first);
  case Instruction::Load:
    return places_.element(first, index(first), *instruction.getType(), instruction.isVolatile());
  case Instruction::Store: {
    const Value& pointer = *instruction.getOperand(1);
    const Expression target =
        places_.element(pointer, index(pointer), *first.getType(), instruction.isVolatile());
    return {target.text + " = " +
            assigned(first, places_.isUnsigned(pointer, *first.getType())).text};
  }
  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg: return atomic(instruction);
  default: break;
  }
  throw unexpected(instruction);
}

Expression ExpressionWriter::arithmetic(const BinaryOperator& operation) {
  const Value& left = *operation.getOperand(0);
  const Value& right = *operation.getOperand(1);
  const auto [symbol, precedence] = operatorOf(operation.getOpcode());
  if (symbol.empty()) throw unexpected(operation);
  const bool sign = isUnsigned(operation);
  const auto* amount = dyn_cast<ConstantInt>(&right);

  Expression result;
  if (match(&operation, m_Neg(m_Value()))) {
    result = unary("-", operand(right, sign));
  } else if (operation.getOpcode() == Instruction::Xor && amount && amount->isMinusOne()) {
    result = unary("~", operand(left, sign));
  } else if (operation.getOpcode() == Instruction::Add && amount && amount->isNegative() &&
             amount->getValue().sgt(-(1 << 16)) && !isa<Constant>(left)) {
    result = binary(operand(left, sign), "-", {std::to_string(-amount->getSExtValue())}, Sum);
  } else {
    // Two `ushort`s can overflow the `int` that C multiplies them in.
    const bool widens = isNarrow(operation) && sign && operation.getOpcode() == Instruction::Mul;
    const Expression first = operation.isShift() ? operand(left, sign) : beside(left, right, sign);
    const Expression second =
        operation.isShift()
            ? (amount ? Expression{std::to_string(amount->getZExtValue())} : use(right))
            : beside(right, left, sign);
    result = binary(widens ? unary("(uint)", first) : first, symbol, second, precedence);
  }
  return isNarrow(operation) ? cast(*operation.getType(), sign, result) : result;
}

Expression ExpressionWriter::logic(const Instruction& operation) {
  const Value* inner = nullptr;
  if (match(&operation, m_Not(m_Value(inner)))) return condition(*inner, true);
  const Expression left = use(*operation.getOperand(0));
  const Expression right = use(*operation.getOperand(1));
  switch (operation.getOpcode()) {
  case Instruction::And:
  case Instruction::Mul: return binary(left, "&&", right, LogicalAnd);
  case Instruction::Or: return binary(left, "||", right, LogicalOr);
  case Instruction::Xor:
  case Instruction::Add:
  case Instruction::Sub: return binary({left.within(Unary)}, "!=", {right.within(Unary)}, Equality);
  default: throw unexpected(operation);
  }
}

Expression ExpressionWriter::comparison(const CmpInst& compare, CmpInst::Predicate predicate) {
  const Value& left = *compare.getOperand(0);
  const Value& right = *compare.getOperand(1);
  switch (predicate) {
  case CmpInst::FCMP_FALSE: return {"false"};
  case CmpInst::FCMP_TRUE: return {"true"};
  case CmpInst::FCMP_ORD: return call("isordered", {use(left), use(right)});
  case CmpInst::FCMP_UNO: return call("isunordered", {use(left), use(right)});
  case CmpInst::FCMP_ONE: return call("islessgreater", {use(left), use(right)});
  default: break;
  }
  // Of C's operators only `!=` holds for a NaN.
  if (CmpInst::isUnordered(predicate) && predicate != CmpInst::FCMP_UNE)
    return unary("!", comparison(compare, CmpInst::getInversePredicate(predicate)));
  // As a signed number, true is -1.
  if (isBool(left) && CmpInst::isSigned(predicate))
    predicate = CmpInst::getSwappedPredicate(predicate);
  const bool isEquality = CmpInst::isEquality(predicate);
  const bool sign =
      isEquality ? isUnsigned(left) || isUnsigned(right) : CmpInst::isUnsigned(predicate);
  const Expression first = beside(left, right, sign);
  const Expression second = beside(right, left, sign);
  return binary({first.within(Shift)}, relationOf(predicate), {second.within(Shift)},
                isEquality ? Equality : Relation);
}

Expression ExpressionWriter::conversion(const CastInst& conversion, bool sign) {
  const Value& source = *conversion.getOperand(0);
  const Type& type = *conversion.getType();

  switch (conversion.getOpcode()) {
  case Instruction::BitCast: return call("as_" + typeName(type, sign), use(source));
  case Instruction::ZExt:
  case Instruction::UIToFP: return cast(type, sign, operand(source, true));
  case Instruction::SExt:
  case Instruction::SIToFP:
    return cast(type, sign, isBool(source) ? unary("-", use(source)) : operand(source, false));
  case Instruction::Trunc:
    if (isBool(conversion))
      return binary(binary(use(source), "&", {"1"}, BitAnd), "!=", {"0"}, Equality);
    [[fallthrough]];
  case Instruction::FPTrunc:
  case Instruction::FPExt:
  case Instruction::FPToSI:
  case Instruction::FPToUI: return cast(type, sign, use(source));
  default: throw unexpected(conversion);
  }
}

Expression ExpressionWriter::selection(const SelectInst& select) {
  const Value& test = *select.getCondition();
  if (isBool(select))
    for (const unsigned arm : {1U, 2U}) {
      const auto* known = dyn_cast<ConstantInt>(select.getOperand(arm));
      if (!known) continue;
      const Expression first = condition(test, known->isOne() != (arm == 1));
      const Expression second = use(*select.getOperand(3 - arm));
      return known->isOne() ? binary(first, "||", second, LogicalOr)
                            : binary(first, "&&", second, LogicalAnd);
    }
  const bool sign = isUnsigned(select);
  const std::string chooser = use(test).within(LogicalOr);
  const std::string whenTrue = operand(*select.getTrueValue(), sign).within(LogicalOr);
  return {chooser + " ? " + whenTrue + " : " + operand(*select.getFalseValue(), sign).text,
          Conditional};
}

Expression ExpressionWriter::builtin(const CallInst& called, const OpenClCall& callee) {
  if (called.getType()->isVoidTy()) {
    const std::uint64_t fences = llvm::cast<ConstantInt>(called.getArgOperand(0))->getZExtValue();
    const StringRef flags = fences == localFence    ? "CLK_LOCAL_MEM_FENCE"
                            : fences == globalFence ? "CLK_GLOBAL_MEM_FENCE"
                                                    : "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";
    return call(callee.name, Expression{flags.str()});
  }
  SmallVector<Expression> arguments;
  for (const Value* argument : called.args())
    arguments.push_back(operand(*argument, callee.sign == Sign::Unsigned));
  return call(callee.name, arguments);
}

Expression ExpressionWriter::atomic(const Instruction& instruction) {
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  const StringRef operation =
      update ? AtomicRMWInst::getOperationName(update->getOperation()).ltrim('u') : "cmpxchg";
  const Value& pointer = *instruction.getOperand(0);
  const Type& type = *instruction.getOperand(1)->getType();
  const bool sign = isUnsigned(instruction);

  SmallVector<Expression> arguments{places_.address(pointer, index(pointer), type, sign)};
  for (const Value* value : drop_begin(instruction.operand_values()))
    arguments.push_back(operand(*value, sign));
  if (type.isFloatingPointTy())
    return call(ir::atomicAddHelper(translator::typeOf(type),
                                    spaceOf(places_.arrayOf(pointer).array->space)),
                arguments);
  return call(((type.isIntegerTy(64) ? "atom_" : "atomic_") + operation).str(), arguments);
}

bool ExpressionWriter::isStoredLater(const Instruction& instruction) const {
  const VectorAccess* vector = variables_.vectorOf(instruction);
  return vector && vector->anchor != &instruction;
}

Expression ExpressionWriter::vectorAccess(const VectorAccess& vector) {
  const Value& first = *getLoadStorePointerOperand(vector.components[0]);
  Expression place = places_.wholeVector(vector, index(first));
  if (isa<LoadInst>(vector.anchor)) return place;
  SmallVector<Expression> values;
  for (const Instruction* store : vector.components) {
    const Value& value = *store->getOperand(0);
    values.push_back(operand(value, places_.isUnsigned(first, *value.getType())));
  }
  return {place.text + " = " + call("(" + places_.vectorType(vector) + ")", values).text};
}

/// C widens a subscript by itself, so an extension of the index needs no cast.
Expression ExpressionWriter::index(const Value& pointer) {
  const auto* step = dyn_cast<GetElementPtrInst>(&pointer);
  if (!step) return {"0"};
  const Value& number = *step->getOperand(1);
  if (const auto* known = dyn_cast<ConstantInt>(&number))
    return {std::to_string(known->getSExtValue()), Unary};
  if (const auto* widened = dyn_cast<CastInst>(&number); widened && variables_.isNested(number) &&
                                                         isa<SExtInst, ZExtInst>(number) &&
                                                         !isBool(*widened->getOperand(0)))
    return operand(*widened->getOperand(0), isa<ZExtInst>(number));
  return use(number);
}

} // namespace kiln::translator
