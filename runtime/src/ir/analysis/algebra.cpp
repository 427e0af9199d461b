#include "ir/analysis/algebra.hpp"

#include "support/text.hpp"

#include <algorithm>

namespace kiln::detail::ir {

namespace {

Affine asType(Affine form, Type type) {
  form.type = type;
  return form;
}

Affine truth(Ref value) { return Affine::of(Type::Bool, value); }

} // namespace

Ref Algebra::valueOf(const Affine& form) {
  const Type type = form.type;
  if (!isInteger(type)) return form.atom();
  Ref total = none;
  const auto add = [&](Ref value) {
    total = total == none ? value : builder_.add(Op::Add, type, {total, value});
  };
  for (const Term& term : form.terms) {
    const Ref atom = builder_.resize(term.atom, type);
    if (term.factor == 1) {
      add(atom);
    } else if (const Ref factor = builder_.constant(type, term.factor); total == none) {
      total = builder_.add(Op::Multiply, type, {atom, factor});
    } else {
      total = builder_.add(Op::MultiplyAdd, type, {atom, factor, total});
    }
  }
  if (form.constant != 0 || total == none) add(builder_.constant(type, form.constant));
  return total;
}

Affine Algebra::constant(Type type, std::int64_t number) {
  if (isInteger(type)) return Affine::number(type, number);
  return type == Type::Void ? truth(never) : Affine::of(type, builder_.constant(type, number));
}

Affine Algebra::instantiate(const Instruction& like, std::span<const Affine> operands, Ref mask) {
  Instruction made{.op = like.op, .type = like.type, .number = like.number, .mask = mask};
  for (const Affine& operand : operands) made.operands.push_back(valueOf(operand));
  // An item that would not have got here shares the instruction, so it may wrap after all.
  made.flags = like.flags & Instruction::maySplit;
  return Affine::of(like.type, builder_.add(std::move(made)));
}

Affine Algebra::evaluate(const Instruction& like, std::span<const Affine> operands, bool isIndex,
                         Ref mask) {
  const Affine& first = operands[0];
  switch (like.op) {
  case Op::Add:
  case Op::Subtract:
  case Op::Multiply:
  case Op::MultiplyAdd:
  case Op::SignExtend:
  case Op::Truncate:
    return isIndex || std::ranges::all_of(operands, &Affine::isConstant)
               ? linear(like, operands)
               : instantiate(like, operands);
  case Op::Induction: return linear(like, operands);
  case Op::ZeroExtend: return extendWithZeros(first, like.type, isIndex);
  case Op::SignedDivide:
  case Op::UnsignedDivide:
  case Op::SignedRemainder:
  case Op::UnsignedRemainder: return divide(like, operands, isIndex, mask);
  case Op::PositiveDivide: return instantiate(like, operands);
  case Op::SignedShiftRight:
  case Op::UnsignedShiftRight:
  case Op::BitAnd: return splitBits(like, operands, isIndex);
  case Op::Equal:
  case Op::SignedLess:
  case Op::UnsignedLess: {
    const std::optional<bool> known = decide(like, first, operands[1]);
    return known ? truth(*known ? always : never) : instantiate(like, operands);
  }
  case Op::Not: return truth(builder_.negation(first.atom()));
  case Op::And:
  case Op::Or: {
    Ref total = first.atom();
    for (const Affine& next : operands.subspan(1))
      total = like.op == Op::And ? builder_.both(total, next.atom())
                                 : builder_.either(total, next.atom());
    return truth(total);
  }
  case Op::Select: return select(first.atom(), operands[1], operands[2]);
  default: throw InvalidKernel(concat(like.operation().name, " is not arithmetic"));
  }
}

Affine Algebra::linear(const Instruction& like, std::span<const Affine> operands) {
  const bool isExact = like.has(Instruction::noWrap) || like.op == Op::SignExtend;
  const auto operand = [&](std::size_t index) {
    return isExact ? exactly(operands[index]) : operands[index];
  };
  Affine first = operand(0);
  if (operands.size() == 1) return settled(asType(std::move(first), like.type), isExact);
  const Affine second = operand(1);
  return settled(like.op == Op::Add         ? first + second
                 : like.op == Op::Subtract  ? first - second
                 : like.op == Op::Multiply  ? product(first, second)
                 : like.op == Op::Induction ? first + product(second, operands[2])
                                            : product(first, second) + operand(2),
                 isExact);
}

/// A form that is right only in its low bits becomes an atom.
Affine Algebra::exactly(const Affine& value) {
  if (!value.isExact && !ranges_.isWithin(value, Bounds::of(value.type)))
    return Affine::of(value.type, valueOf(value));
  return {value.type, true, value.constant, value.terms};
}

Affine Algebra::settled(Affine form, bool isExact) {
  if (form.isConstant()) return Affine::number(form.type, form.constant);
  if (form.terms.size() > mostTerms) return Affine::of(form.type, valueOf(form));
  form.isExact =
      isExact || form.type == Type::I64 || ranges_.boundsOf(form).isWithin(Bounds::of(form.type));
  return form;
}

bool Algebra::isNatural(const Affine& value) {
  return ranges_.isWithin(value, {0, Bounds::of(value.type).most});
}

void Algebra::declare(Ref atom, Bounds bounds, std::int64_t alignment) {
  Instruction& instruction = builder_[atom];
  if (!bounds.isWithin(Bounds::of(instruction.type))) bounds = Bounds::of(instruction.type);
  const Range range{std::int64_t(bounds.least), std::int64_t(bounds.most), alignment};
  if (range != Range::of(instruction.type)) instruction.range = range;
}

/// Gives a quotient or a remainder its range, if the dividend is known to be a natural number.
Affine Algebra::declarePart(Affine part, const Affine& whole, std::int64_t divisor,
                            bool isRemainder) {
  const Bounds bounds = ranges_.boundsOf(whole);
  if (divisor > 0 && bounds.isWithin({0, Bounds::of(whole.type).most}))
    declare(part.atom(), {0, isRemainder ? divisor - 1 : bounds.most / divisor});
  return part;
}

template <class Combine>
void Algebra::deriveSamples(Ref atom, const Affine& left, const Affine& right,
                            const Combine& combine) {
  const std::optional<Samples> first = ranges_.samplesOf(left);
  const std::optional<Samples> second = ranges_.samplesOf(right);
  if (!first || !second) return;
  Samples samples{
      {}, first->dependsOnId || second->dependsOnId, std::max(first->depth, second->depth) + 1};
  std::ranges::transform(first->values, second->values, samples.values.begin(), combine);
  ranges_.setSamples(atom, samples);
}

Affine Algebra::product(const Affine& left, const Affine& right) {
  Affine total = left * right.constant + Affine{left.type, true, 0, right.terms} * left.constant;
  for (const Term& first : left.terms) {
    for (const Term& second : right.terms) {
      total = std::move(total) + Affine::of(Type::I64, productOfAtoms(first.atom, second.atom)) *
                                     wrappedProduct(first.factor, second.factor);
    }
  }
  return total;
}

Ref Algebra::productOfAtoms(Ref left, Ref right) {
  if (right < left) std::swap(left, right);
  const Ref atom =
      builder_.add(Op::Multiply, Type::I64,
                   {builder_.resize(left, Type::I64), builder_.resize(right, Type::I64)});
  if (!factors_.try_emplace(atom, left, right).second) return atom;

  const Range first = builder_.kernel().rangeOf(left);
  const Range second = builder_.kernel().rangeOf(right);
  const auto [least, most] =
      std::minmax({WideInt{first.least} * second.least, WideInt{first.least} * second.most,
                   WideInt{first.most} * second.least, WideInt{first.most} * second.most});
  const WideInt alignment = WideInt{first.alignment} * second.alignment;
  declare(atom, {least, most},
          std::int64_t(std::min<WideInt>(alignment, Ranges::largestAlignment)));
  deriveSamples(atom, Affine::of(Type::I64, left), Affine::of(Type::I64, right), wrappedProduct);
  return atom;
}

std::optional<std::pair<Ref, Ref>> Algebra::factorsOf(Ref atom) const {
  const auto found = factors_.find(atom);
  return found != factors_.end() ? std::optional(found->second) : std::nullopt;
}

Affine Algebra::extendWithZeros(const Affine& value, Type type, bool isIndex) {
  const std::int64_t span = std::int64_t{1} << (8 * sizeOf(value.type));
  if (value.isConstant()) return Affine::number(type, modulo(value.constant, span));
  if (isIndex && ranges_.isWithin(value, {0, span - 1})) return settled(asType(value, type), true);
  // Adding to bits that are known to be clear cannot wrap.
  const std::int64_t unit = isIndex ? std::min(ranges_.alignmentOf(value.terms), span) : 1;
  const std::int64_t low = modulo(value.constant, unit);
  const Ref wide = builder_.add(Op::ZeroExtend, type, {valueOf(value + -low)});
  declare(wide, {0, span - unit}, unit);
  return Affine::of(type, wide) + low;
}

Affine Algebra::divide(const Instruction& like, std::span<const Affine> operands, bool isIndex,
                       Ref mask) {
  const Affine& left = operands[0];
  const Affine& right = operands[1];
  const bool isRemainder = like.op == Op::SignedRemainder || like.op == Op::UnsignedRemainder;
  const bool isSigned = like.op == Op::SignedDivide || like.op == Op::SignedRemainder;
  if (std::optional<Affine> result = isIndex ? divideForms(left, right, isRemainder) : std::nullopt)
    return *result;
  const bool isSafe = right.isConstant() && right.constant != 0 && right.constant != -1;
  if (isSafe && isSigned && left.isConstant()) {
    return Affine::number(left.type, isRemainder ? left.constant % right.constant
                                                 : left.constant / right.constant);
  }
  if (!isSafe) return instantiate(like, operands, mask);
  return declarePart(instantiate(like, operands), left, right.constant, isRemainder);
}

/// For the shifts and masks that `Kernel::powerOfTwoDivisor` accepts.
Affine Algebra::splitBits(const Instruction& like, std::span<const Affine> operands, bool isIndex) {
  const Affine& value = operands[0];
  const bool isMask = like.op == Op::BitAnd;
  const std::int64_t power =
      isMask ? operands[1].constant + 1 : std::int64_t{1} << operands[1].constant;
  if (isMask && ranges_.alignmentOf(value.terms) >= power)
    return Affine::number(value.type, modulo(value.constant, power));
  if (std::optional<Affine> result =
          isIndex ? divideForms(value, Affine::number(value.type, power), isMask) : std::nullopt)
    return *result;
  Affine result = instantiate(like, operands);
  if (!isMask) return declarePart(std::move(result), value, power, false);
  declare(result.atom(), {0, power - 1});
  return result;
}

/// Only where both are natural numbers, so that the sign of the operation does not matter.
std::optional<Affine> Algebra::divideForms(const Affine& left, const Affine& right,
                                           bool wantsRemainder) {
  const std::int64_t divisor = right.isConstant() ? right.constant : 0;
  const bool dividesTerms = divisor > 0 && std::ranges::all_of(left.terms, [&](const Term& term) {
                              return term.factor % divisor == 0;
                            });
  const bool isEarly = ranges_.hasSamples(left) && ranges_.hasSamples(right);
  if (!(dividesTerms || isEarly) || !isNatural(left) ||
      !ranges_.isWithin(right, {1, Bounds::of(right.type).most}))
    return std::nullopt;

  Affine quotient = Affine::number(left.type, 0);
  constexpr Bounds safe{INT64_MIN / 4, INT64_MAX / 4};
  const bool isSmall =
      ranges_.boundsOf(left).isWithin(safe) && ranges_.boundsOf(right).isWithin(safe);
  if (dividesTerms) {
    quotient.constant = left.constant / divisor - (left.constant % divisor < 0 ? 1 : 0);
    for (const Term& term : left.terms)
      quotient.terms.push_back({term.atom, term.factor / divisor});
  } else if (isSmall && ranges_.areNegative({right - left + -1, left - right * 2}, false)) {
    // As in `(x + n - 1) % n`, the quotient is 1 but at an edge. In the next test it is 0.
    quotient.constant = 1;
  } else if (!isSmall || !ranges_.areNegative({left - right}, false)) {
    // Neighbours that share their high bits share their quotient.
    const std::int64_t unit = std::min(ranges_.alignmentOf(left.terms), ranges_.alignmentOf(right));
    quotient = quotientAtom(left + -modulo(left.constant, unit), right);
  }
  return settled(wantsRemainder ? left - product(quotient, right) : quotient, true);
}

/// The test of the assumptions works it out in threads that break them, where it must not trap.
Affine Algebra::quotientAtom(const Affine& left, const Affine& right) {
  const Ref quotient = builder_.add(Op::PositiveDivide, left.type, {valueOf(left), valueOf(right)});
  const WideInt largest = std::min(ranges_.boundsOf(left).most, Bounds::of(left.type).most);
  declare(quotient, {0, largest / std::max<WideInt>(ranges_.boundsOf(right).least, 1)});
  deriveSamples(quotient, left, right, [](std::int64_t dividend, std::int64_t divisor) {
    return dividend / std::max<std::int64_t>(divisor, 1);
  });
  return Affine::of(left.type, quotient);
}

std::optional<bool> Algebra::decide(const Instruction& like, const Affine& left,
                                    const Affine& right) {
  const bool isEquality = like.op == Op::Equal;
  if (isEquality && left.terms == right.terms)
    return Affine::number(left.type, (left - right).constant).constant == 0;
  if (like.op == Op::UnsignedLess) {
    if (left.isConstant() && right.isConstant())
      return std::uint64_t(left.constant) < std::uint64_t(right.constant);
    if (!isNatural(left) || !isNatural(right)) return std::nullopt;
  }
  const auto fitsType = [&](const Affine& value) {
    return (value.isExact && value.type != Type::I64) ||
           ranges_.isWithin(value, Bounds::of(value.type));
  };
  if (!fitsType(left) || !fitsType(right)) return std::nullopt;
  // The difference is worked out modulo 2^64, so the true one must be well inside that.
  constexpr Bounds safe{INT64_MIN / 4 * 3, INT64_MAX / 4 * 3};
  const Affine difference = left - right;
  const Bounds first = ranges_.boundsOf(left);
  const Bounds second = ranges_.boundsOf(right);
  if (!Bounds{first.least - second.most, first.most - second.least}.isWithin(safe) ||
      !ranges_.boundsOf(difference).isWithin(safe))
    return std::nullopt;

  const bool isStable = like.has(Instruction::isStable);
  if (ranges_.areNegative({difference}, isStable)) return !isEquality;
  if (ranges_.areNegative({difference * -1 + (isEquality ? 0 : -1)}, isStable)) return false;
  return std::nullopt;
}

Affine Algebra::select(Ref condition, const Affine& ifTrue, const Affine& ifFalse) {
  const Type type = ifTrue.type;
  if (builder_.isTrue(condition)) return ifTrue;
  if (condition == never) return ifFalse;
  if (ifTrue.isSameAs(ifFalse)) return ifTrue.isExact ? ifFalse : ifTrue;
  if (type == Type::Bool && ifFalse.atom() == never)
    return truth(builder_.both(condition, ifTrue.atom()));
  if (type == Type::Bool && ifTrue.atom() == always)
    return truth(builder_.either(condition, ifFalse.atom()));

  Refs operands{condition, valueOf(ifTrue), valueOf(ifFalse)};
  const Ref next = builder_.kernel().size();
  const Ref chosen = builder_.add(Op::Select, type, std::move(operands));
  if (chosen == next && isInteger(type)) {
    const Bounds first = ranges_.boundsOf(ifTrue);
    const Bounds second = ranges_.boundsOf(ifFalse);
    declare(chosen, {std::min(first.least, second.least), std::max(first.most, second.most)},
            std::min(ranges_.alignmentOf(ifTrue), ranges_.alignmentOf(ifFalse)));
  }
  return Affine::of(type, chosen);
}

} // namespace kiln::detail::ir
