#include "cpu/lanes/lane_arithmetic.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using ir::Op;

class Calculation {
public:
  Calculation(LaneBuilder& builder, const ir::Kernel& code, const ir::Instruction& each,
              const Stride& stride, const LaneOperands& operands)
      : builder_(builder), code_(code), each_(each), stride_(stride), operands_(operands),
        type_(builder.typeOf(each.type)),
        isUnsigned_(is_contained(
            {Op::UnsignedDivide, Op::UnsignedRemainder, Op::UnsignedLess, Op::ZeroExtend},
            each.op)) {}

  LaneValue regular() {
    const bool hasSeries = any_of(operands_, std::mem_fn(&LaneValue::stride));
    LaneValue value = stride_.isTested ? tested() : hasSeries ? series() : uniform();
    value.fits = stride_.fits;
    if (stride_.kind != Stride::Kind::Variable)
      value.stride = stride_.amount == 0 ? nullptr : builder_.getInt64(stride_.amount);
    for (const LaneValue& operand : operands_)
      if (operand.holds)
        value.holds = value.holds ? builder_.CreateAnd(value.holds, operand.holds) : operand.holds;
    return value;
  }

  Vectors irregular(const Vectors& mask) {
    const auto& [a, b, c] = operands_;
    if (each_.op == Op::Induction) {
      Value* iteration = builder_.CreateTrunc(c.scalar, type_);
      const Vectors starts = builder_.vectorsOf(a);
      const Vectors amounts = builder_.vectorsOf(b);
      return builder_.each([&](unsigned vector) {
        return builder_.CreateAdd(
            starts[vector], b.isUniform()
                                ? builder_.splat(builder_.CreateMul(b.scalar, iteration))
                                : builder_.CreateMul(amounts[vector], builder_.splat(iteration)));
      });
    }
    std::array<Vectors, 3> vectors;
    for (const auto& [index, operand] : enumerate(operands_))
      vectors[index] = index >= each_.operands.size() ? Vectors(builder_.form().vectors)
                                                      : builder_.vectorsOf(operand);
    if (each_.operation().effect == ir::Effect::MayTrap) {
      const auto* known = b.isUniform() ? dyn_cast<ConstantInt>(b.scalar) : nullptr;
      if (!known || known->getSExtValue() <= 0) return divide(vectors[0], vectors[1], mask);
    }
    return builder_.each([&](unsigned vector) {
      Value* first = vectors[0][vector];
      if (each_.op == Op::Select) first = a.isUniform() ? a.scalar : builder_.toTruths(first);
      Value* result = apply(first, vectors[1][vector], vectors[2][vector]);
      return is_contained({Op::SignedLess, Op::UnsignedLess, Op::Equal}, each_.op)
                 ? builder_.toMask(result)
                 : result;
    });
  }

private:
  /// On scalars or on vectors.
  Value* apply(Value* a, Value* b, Value* c) {
    switch (each_.op) {
    case Op::Induction:
      return builder_.CreateAdd(a, builder_.CreateMul(b, builder_.CreateTrunc(c, a->getType())));
    case Op::SignExtend:
    case Op::ZeroExtend:
    case Op::Truncate:
      return builder_.CreateIntCast(a, a->getType()->getWithNewType(type_), !isUnsigned_);
    case Op::SignedLess:
    case Op::UnsignedLess: return less(a, b);
    case Op::Equal: return builder_.CreateICmpEQ(a, b);
    case Op::Not: return builder_.CreateNot(a);
    case Op::And: return builder_.CreateAnd(a, b);
    case Op::Or: return builder_.CreateOr(a, b);
    case Op::Select: return builder_.CreateSelect(a, b, c);
    case Op::ExitTest: return a;
    default: break;
    }
    const std::optional<unsigned> opcode = opcodeOf(each_.op);
    if (!opcode) throw lacksForm(each_);
    return builder_.CreateBinOp(Instruction::BinaryOps(*opcode), a, b);
  }

  Value* less(Value* a, Value* b) {
    return isUnsigned_ ? builder_.CreateICmpULT(a, b) : builder_.CreateICmpSLT(a, b);
  }

  /// A quotient of doubles never rounds up to a whole number, for operands of 32 bits.
  Vectors divide(const Vectors& dividends, const Vectors& divisors, const Vectors& mask) {
    if (each_.type == ir::Type::I64)
      return builder_.eachLane(mask, {dividends, divisors}, type_, [&](ArrayRef<Value*> scalars) {
        return apply(scalars[0], scalars[1], nullptr);
      });
    const auto toReal = [&](Value* value) {
      return builder_.CreateCast(isUnsigned_ ? Instruction::UIToFP : Instruction::SIToFP, value,
                                 builder_.vectorOf(builder_.getDoubleTy()));
    };
    return builder_.each([&](unsigned vector) {
      Value* dividend = toReal(dividends[vector]);
      Value* quotient = builder_.CreateFreeze(builder_.CreateCast(
          isUnsigned_ ? Instruction::FPToUI : Instruction::FPToSI,
          builder_.CreateFDiv(dividend, toReal(divisors[vector])), builder_.vectorOf(type_)));
      return !isRemainder(each_.op)
                 ? quotient
                 : builder_.CreateSub(dividends[vector],
                                      builder_.CreateMul(quotient, divisors[vector]));
    });
  }

  /// Sums that cannot wrap are redone in 64 bits, so that LLVM sees addresses as simple series.
  LaneValue uniform() {
    const auto& [a, b, c] = operands_;
    if (each_.op == Op::SignExtend && each_.type == ir::Type::I64) return {a.base, a.base};
    LaneValue value = uniformValue(builder_, apply(a.scalar, b.scalar, c.scalar));
    if (each_.has(ir::Instruction::noWrap) && each_.op != Op::Truncate)
      value.base = apply(a.base, b.base, c.base);
    return value;
  }

  Value* strideOf(const LaneValue& value) {
    return value.stride ? value.stride : builder_.getInt64(0);
  }

  LaneValue series() {
    const auto& [a, b, c] = operands_;
    Value* base = nullptr;
    Value* stride = a.stride;
    switch (each_.op) {
    case Op::SignExtend:
    case Op::Truncate: base = a.base; break;
    case Op::Select:
      base = apply(a.scalar, b.base, c.base);
      stride = apply(a.scalar, strideOf(b), strideOf(c));
      break;
    case Op::Multiply:
      stride = a.stride ? apply(a.stride, b.base, nullptr) : apply(a.base, b.stride, nullptr);
      break;
    case Op::Induction: break;
    default: stride = apply(strideOf(a), strideOf(b), nullptr);
    }
    if (!base) base = apply(a.base, b.base, c.base);
    Value* scalar = builder_.CreateTrunc(base, type_);
    return stride_.kind == Stride::Kind::Zero ? uniformValue(builder_, scalar)
                                              : LaneValue{scalar, base, stride};
  }

  /// From the first lane to the last, for a constant stride.
  [[nodiscard]] std::int64_t spanOf(const LaneValue& value) const {
    return value.stride
               ? cast<ConstantInt>(value.stride)->getSExtValue() * (builder_.form().width() - 1)
               : 0;
  }

  Value* constantLike(const Value* value, std::int64_t number) {
    return ConstantInt::getSigned(value->getType(), number);
  }

  /// Whether the lanes stay on one side of the place where the type wraps round.
  Value* isMonotonic(const LaneValue& value) {
    const std::int64_t span = spanOf(value);
    if (span == 0) return builder_.getTrue();
    const unsigned bits = value.scalar->getType()->getIntegerBitWidth();
    const APInt smallest = isUnsigned_ ? APInt::getZero(bits) : APInt::getSignedMinValue(bits);
    return span > 0 ? less(value.scalar, builder_.getInt(smallest - span))
                    : less(builder_.getInt(smallest - span - 1), value.scalar);
  }

  LaneValue tested() {
    const auto& [a, b, c] = operands_;
    switch (each_.op) {
    case Op::SignedLess:
    case Op::UnsignedLess: {
      if (!isUnsigned_ && a.fits && b.fits && a.scalar->getType()->isIntegerTy(32))
        return testedDifference();
      const auto last = [&](const LaneValue& value) {
        return builder_.CreateAdd(value.scalar, constantLike(value.scalar, spanOf(value)));
      };
      Value* first = less(a.scalar, b.scalar);
      Value* lastOfA = last(a);
      Value* agree = builder_.CreateICmpEQ(first, less(lastOfA, last(b)));
      return {.scalar = first,
              .holds = builder_.CreateAnd({isMonotonic(a), isMonotonic(b), agree})};
    }
    case Op::Equal: {
      const std::int64_t span = spanOf(a) - spanOf(b);
      if (span == 0)
        return {.scalar = apply(a.scalar, b.scalar, nullptr), .holds = builder_.getTrue()};
      Value* gap = span > 0 ? builder_.CreateSub(b.scalar, a.scalar)
                            : builder_.CreateSub(a.scalar, b.scalar);
      return {.scalar = builder_.getFalse(),
              .holds = builder_.CreateICmpUGT(gap, constantLike(gap, std::abs(span)))};
    }
    case Op::Select: {
      const LaneValue& arm = b.stride ? b : c;
      return {arm.scalar, arm.base, arm.stride, b.stride ? a.scalar : builder_.CreateNot(a.scalar)};
    }
    case Op::SignExtend:
    case Op::ZeroExtend: {
      Value* base = apply(a.scalar, nullptr, nullptr);
      Value* stride =
          builder_.CreateSExt(builder_.CreateTrunc(a.stride, a.scalar->getType()), type_);
      Value* last = builder_.CreateAdd(
          base, builder_.CreateMul(stride, builder_.getInt64(builder_.form().width() - 1)));
      Value* wrapped = apply(builder_.CreateTrunc(last, a.scalar->getType()), nullptr, nullptr);
      return {base, base, stride, builder_.CreateICmpEQ(last, wrapped)};
    }
    default: return testedDivision();
    }
  }

  /// Holds if the difference, which cannot overflow, does not change its sign.
  LaneValue testedDifference() {
    const auto& [a, b, c] = operands_;
    const std::int64_t span = spanOf(a) - spanOf(b);
    Value* difference = builder_.CreateSub(a.base, b.base);
    Value* greatest =
        builder_.CreateAdd(difference, builder_.getInt64(std::max<std::int64_t>(span, 0)));
    return {.scalar = builder_.CreateIsNeg(difference),
            .holds = builder_.CreateICmpUGE(greatest, builder_.getInt64(std::abs(span)))};
  }

  /// Holds if nothing is negative, and all lanes have the same quotient.
  LaneValue testedDivision() {
    const auto& [a, b, c] = operands_;
    const APInt largest = APInt::getSignedMaxValue(type_->getIntegerBitWidth());
    const std::optional<std::int64_t> power = code_.powerOfTwoDivisor(each_);
    Value* given = power ? constantLike(a.scalar, *power) : b.scalar;
    Value* isPositive = builder_.CreateICmpSGT(given, constantLike(given, 0));
    Value* divisor = builder_.CreateSelect(isPositive, given, constantLike(given, 1));
    Value* remainder = builder_.CreateURem(a.scalar, divisor);
    LaneValue value = uniformValue(
        builder_, isRemainder(each_.op) ? remainder : builder_.CreateUDiv(a.scalar, divisor));
    Value* last = builder_.CreateAdd(remainder, constantLike(remainder, spanOf(a)));
    value.holds =
        builder_.CreateAnd({builder_.CreateICmpULT(a.scalar, builder_.getInt(largest - spanOf(a))),
                            builder_.CreateICmpULT(last, divisor)});
    return value;
  }

  LaneBuilder& builder_;
  const ir::Kernel& code_;
  const ir::Instruction& each_;
  const Stride& stride_;
  const LaneOperands& operands_;
  Type* type_;
  bool isUnsigned_;
};

} // namespace

LaneValue uniformValue(LaneBuilder& builder, Value* scalar) {
  const bool isNumber = scalar->getType()->isIntegerTy() && !scalar->getType()->isIntegerTy(1);
  return {scalar, isNumber ? builder.CreateSExt(scalar, builder.getInt64Ty()) : nullptr};
}

LaneValue calculate(LaneBuilder& builder, const ir::Kernel& code, const ir::Instruction& each,
                    const Stride& stride, const LaneOperands& operands, const Vectors& mask) {
  Calculation calculation(builder, code, each, stride, operands);
  LaneValue value = stride.isRegular() ? calculation.regular() : LaneValue();
  if (stride.isGuess || !stride.isRegular()) value.vectors = calculation.irregular(mask);
  return value;
}

} // namespace kiln::translator
