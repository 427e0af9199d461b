// An operation that is not a sum stays affine where the path allows it, and otherwise becomes a new
// variable:
//
//   with x in 0..99     (x + 1) % 100    two paths: x + 1 for x in 0..98, and 0 for x = 99
//                       (x + 1) % 7      a variable in 0..6
#include "ir/bounds/evaluator.hpp"

#include <algorithm>
#include <bit>

namespace kiln::detail::ir {

namespace {

/// Data with no more values than this, such as a byte, counts as bounded.
constexpr WideInt mostValuesOfBoundedData = 1 << 16;

Affine whole(WideInt value) { return Affine::number(Type::I64, std::int64_t(value)); }

WideInt valuesIn(Type type) { return WideInt{1} << (8 * sizeOf(type)); }

/// Nothing if the operation is not one on integers, or has no value for these.
std::optional<std::int64_t> fold(const Instruction& each, std::int64_t left, std::int64_t right) {
  const auto bitsOf = [&](std::int64_t value) {
    return std::uint64_t(value) & std::uint64_t(valuesIn(each.type) - 1);
  };
  const bool isShift = right >= 0 && right < 8 * sizeOf(each.type);
  switch (each.op) {
  case Op::BitAnd: return left & right;
  case Op::BitOr: return left | right;
  case Op::BitXor: return left ^ right;
  case Op::ShiftLeft:
    return isShift ? std::optional(std::int64_t(bitsOf(left) << right)) : std::nullopt;
  case Op::SignedShiftRight: return isShift ? std::optional(left >> right) : std::nullopt;
  case Op::UnsignedShiftRight:
    return isShift ? std::optional(std::int64_t(bitsOf(left) >> right)) : std::nullopt;
  case Op::UnsignedDivide:
    return right != 0 ? std::optional(std::int64_t(bitsOf(left) / bitsOf(right))) : std::nullopt;
  case Op::UnsignedRemainder:
    return right != 0 ? std::optional(std::int64_t(bitsOf(left) % bitsOf(right))) : std::nullopt;
  case Op::SignedDivide:
    return right != 0 ? std::optional(std::int64_t(WideInt{left} / right)) : std::nullopt;
  case Op::SignedRemainder:
    return right != 0 ? std::optional(std::int64_t(WideInt{left} % right)) : std::nullopt;
  default: return std::nullopt;
  }
}

} // namespace

Affine Evaluator::anyIn(Span span) {
  // Past this, a value may have wrapped round.
  if (!span.isWithin(Bounds::of(Type::I64)))
    span = {Bounds::of(Type::I64), span.isOpen(), span.isOpen()};
  if (span.most - span.least < mostValuesOfBoundedData) span.isOpenBelow = span.isOpenAbove = false;
  path_.isExact &= span.isPoint();
  return path_.addVariable(span);
}

Affine Evaluator::anyOf(Type type, bool isData) {
  return anyIn({Bounds::of(type), isData, isData});
}

Affine Evaluator::productOf(const Affine& left, const Affine& right) {
  if (left.isConstant()) return right * left.constant;
  if (right.isConstant()) return left * right.constant;
  const Span first = path_.spanOf(left);
  const Span second = path_.spanOf(right);
  const bool isOpen = first.isOpen() || second.isOpen();
  if (!first.isWithin(Bounds::of(Type::I64)) || !second.isWithin(Bounds::of(Type::I64)))
    return anyOf(Type::I64, isOpen);
  const auto [least, most] = std::minmax({first.least * second.least, first.least * second.most,
                                          first.most * second.least, first.most * second.most});
  return anyIn({{least, most}, isOpen, isOpen});
}

/// The value that a form has in the type's bits.
Affine Evaluator::wrapped(Affine form, Type type) {
  if (form.isConstant()) return whole(Affine::number(type, form.constant).constant);
  const Span span = path_.spanOf(form);
  const Bounds own = Bounds::of(type);
  if (span.isWithin(own)) return form;
  const WideInt period = valuesIn(type);
  if (type == Type::I64 || precision_ == Precision::WithoutTests ||
      !span.isWithin({own.least - period, own.most + period}))
    return anyOf(type, span.isOpen());
  if (isNegative(form - whole(own.least))) return form + whole(period);
  return isNegative(whole(own.most) - form) ? form - whole(period) : form;
}

/// For a type of less than 64 bits.
Affine Evaluator::unsignedOf(const Affine& value, Type type) {
  const Span span = path_.spanOf(value);
  if (span.least >= 0) return value;
  if (precision_ == Precision::WithoutTests)
    return anyIn({{0, valuesIn(type) - 1}, false, span.isOpen()});
  return isNegative(value) ? value + whole(valuesIn(type)) : value;
}

/// Rounds down. The divisor is positive.
Affine Evaluator::divide(const Affine& dividend, const Affine& divisor, bool wantsRemainder) {
  const Span span = path_.spanOf(dividend);
  const Span by = path_.spanOf(divisor);
  const WideInt fewest = std::max<WideInt>(by.least, 1);
  const WideInt most = std::max<WideInt>(by.most, 1);
  WideInt first = std::min(floorDivide(span.least, fewest), floorDivide(span.least, most));
  const WideInt last = std::max(floorDivide(span.most, fewest), floorDivide(span.most, most));
  if (divisor.isConstant() && divisor.constant > 0 && isTame(dividend) && isTame(divisor)) {
    if (std::ranges::all_of(dividend.terms, [&](const Term& term) {
          return term.factor % divisor.constant == 0;
        })) {
      if (wantsRemainder) return whole(modulo(dividend.constant, divisor.constant));
      Affine quotient = whole(floorDivide(dividend.constant, divisor.constant));
      for (const Term& term : dividend.terms)
        quotient.terms.push_back({term.atom, term.factor / divisor.constant});
      return quotient;
    }
    // As at the edges of a stencil that wraps round, a few quotients each get a path.
    if (last - first <= (precision_ == Precision::WithoutTests ? 0 : 2) && !span.isOpen()) {
      while (first < last && !isNegative(dividend - divisor * std::int64_t(first + 1))) ++first;
      return wantsRemainder ? dividend - divisor * std::int64_t(first) : whole(first);
    }
  }
  if (!wantsRemainder) return anyIn({{first, last}, span.isOpenBelow, span.isOpenAbove});
  const bool isBelowDividend = span.least >= 0 && span.most < most;
  return anyIn({{0, isBelowDividend ? span.most : most - 1},
                false,
                by.isOpenAbove && (span.isOpenAbove || span.least < 0)});
}

Affine Evaluator::divideSigned(const Instruction& each, const Affine& dividend,
                               const Affine& divisor) {
  const bool wantsRemainder = each.op == Op::SignedRemainder;
  const Span span = path_.spanOf(dividend);
  const Span by = path_.spanOf(divisor);
  if (!isTame(dividend) || !isTame(divisor) ||
      (precision_ == Precision::WithoutTests && (span.least < 0 || by.least < 0))) {
    const Span& limit = wantsRemainder ? by : span;
    const WideInt size = std::max(-limit.least, limit.most);
    return anyIn({{-size, size}, limit.isOpen(), limit.isOpen()});
  }
  const std::int64_t sign = isNegative(dividend) ? -1 : 1;
  const std::int64_t divisorSign = isNegative(divisor) ? -1 : 1;
  return divide(dividend * sign, divisor * divisorSign, wantsRemainder) *
         (wantsRemainder ? sign : sign * divisorSign);
}

Affine Evaluator::divideUnsigned(const Instruction& each, const Affine& dividend,
                                 const Affine& divisor) {
  const bool wantsRemainder = each.op == Op::UnsignedRemainder;
  if (each.type != Type::I64) {
    const Affine first = unsignedOf(dividend, each.type);
    return wrapped(divide(first, unsignedOf(divisor, each.type), wantsRemainder), each.type);
  }
  const Span span = path_.spanOf(dividend);
  const Span by = path_.spanOf(divisor);
  const auto isLarge = [&](const Affine& value, const Span& own) {
    return own.least < 0 && (precision_ == Precision::WithoutTests || isNegative(value));
  };
  if (isLarge(divisor, by)) return anyOf(each.type, wantsRemainder && span.isOpen() && by.isOpen());
  if (!isLarge(dividend, span)) return divide(dividend, divisor, wantsRemainder);
  if (wantsRemainder) return anyIn({{0, std::max<WideInt>(by.most - 1, 0)}, false, by.isOpenAbove});
  const WideInt smallest = span.most < 0 ? span.least + valuesIn(each.type) : 0;
  const WideInt largest = std::min<WideInt>(span.most, -1) + valuesIn(each.type);
  return anyIn(
      {{smallest / std::max<WideInt>(by.most, 1), largest / std::max<WideInt>(by.least, 1)},
       false,
       span.isOpen()});
}

Affine Evaluator::bitsOf(const Instruction& each, const Affine& left, const Affine& right) {
  const Span first = path_.spanOf(left);
  const Span second = path_.spanOf(right);
  const bool isOpen = first.isOpen() || second.isOpen();
  const std::int64_t known = right.isConstant() ? right.constant : INT64_MIN;
  const bool isShift = known >= 0 && known < std::min<std::int64_t>(8 * sizeOf(each.type) - 1, 61);
  const bool isMask = each.op == Op::BitAnd && isTame(right) && right.isConstant();
  if (isMask && std::has_single_bit(std::uint64_t(known) + 1))
    return divide(left, whole(known + 1), true);
  if (isMask && std::has_single_bit(std::uint64_t(-known)))
    return divide(left, whole(-known), false) * -known;
  switch (each.op) {
  case Op::BitAnd: {
    const bool isFirstLower = first.least >= 0 && (second.least < 0 || first.most < second.most);
    const Span& limit = isFirstLower ? first : second;
    return limit.least >= 0 ? anyIn({{0, limit.most}, false, limit.isOpenAbove})
                            : anyOf(each.type, isOpen);
  }
  case Op::BitOr:
  case Op::BitXor: {
    const Span both = first.joinedWith(second);
    if (!both.isWithin({0, INT64_MAX})) break;
    return anyIn(
        {{0, WideInt{std::bit_ceil(std::uint64_t(both.most) + 1)} - 1}, false, both.isOpenAbove});
  }
  case Op::ShiftLeft:
    if (isShift) return wrapped(left * (std::int64_t{1} << known), each.type);
    if (!second.isWithin({0, 62}) || !first.isWithin({0, INT64_MAX})) break;
    return wrapped(
        anyIn({{first.least << int(second.least), first.most << int(second.most)}, false, isOpen}),
        each.type);
  case Op::SignedShiftRight:
    if (isShift) return divide(left, whole(std::int64_t{1} << known), false);
    return anyIn(first.joinedWith({{0, 0}}));
  default:
    if (isShift) return divideUnsigned(each, left, whole(std::int64_t{1} << known));
    if (first.least >= 0) return anyIn(first.joinedWith({{0, 0}}));
  }
  return anyOf(each.type, isOpen);
}

Affine Evaluator::arithmeticOf(const Instruction& each) {
  switch (each.op) {
  case Op::ZeroExtend: return unsignedOf(valueOf(each.operand(0)), kernel_[each.operand(0)].type);
  case Op::CountOnes:
  case Op::CountLeadingZeros: return anyIn({{0, WideInt{8} * sizeOf(each.type)}});
  case Op::ShuffleWidth: return anyIn({{0, 32}});
  default: break;
  }
  const bool isDivision = each.operation().effect == Effect::MayTrap;
  if (!isDivision && (each.op < Op::ShiftLeft || each.op > Op::BitXor))
    return anyOf(each.type, true);
  const Affine left = valueOf(each.operand(0));
  const Affine right = valueOf(each.operand(1));
  if (left.isConstant() && right.isConstant()) {
    if (const std::optional<std::int64_t> known = fold(each, left.constant, right.constant))
      return wrapped(whole(*known), each.type);
  }
  if (each.op == Op::SignedDivide || each.op == Op::SignedRemainder)
    return divideSigned(each, left, right);
  return isDivision ? divideUnsigned(each, left, right) : bitsOf(each, left, right);
}

} // namespace kiln::detail::ir
