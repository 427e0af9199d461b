#include "merge/arithmetic.hpp"

#include "merge/masks.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// A longer sum is unlikely to be an address, and would be added up again and again.
constexpr std::size_t mostTerms = 10;
constexpr double divisionCost = 20;

bool has(std::uint8_t flags, std::uint8_t flag) { return (flags & flag) != 0; }

/// The cast under which C's arithmetic wraps round.
const char* wrapping(Scalar type) { return type == Scalar::Long ? "(ulong)" : "(uint)"; }

std::string signCast(Scalar type, bool isUnsigned) {
  return isUnsigned ? concat("(u", typeName(type), ")") : "";
}

std::string literal(Scalar type, std::int64_t value) {
  if (value == INT64_MIN) return "LONG_MIN";
  const std::string digits = concat(value, type == Scalar::Long ? "L" : "");
  if (type < Scalar::Int || value == INT32_MIN)
    return concat("((", typeName(type), ")", digits, ")");
  return value < 0 ? concat("(", digits, ")") : digits;
}

Sum asType(Sum sum, Scalar type) {
  sum.type = type;
  return sum;
}

template <class Operation>
void deriveSamples(AtomInfo& result, const AtomInfo& left, const AtomInfo& right,
                   const Operation& operation) {
  if (!left.samples || !right.samples) return;
  Samples samples;
  std::ranges::transform(*left.samples, *right.samples, samples.begin(), operation);
  result.samples = std::make_shared<Samples>(samples);
  result.dependsOnId = left.dependsOnId || right.dependsOnId;
  result.depth = std::max(left.depth, right.depth) + 1;
}

} // namespace

Ref Arithmetic::lineOf(const Sum& value) {
  if (!isInteger(value.type)) return value.atom();
  const Scalar type = value.type;
  const auto number = [&](std::int64_t wide) {
    return listing_.constant(type, literal(type, Sum::number(type, wide).constant));
  };
  std::optional<Ref> total;
  const auto add = [&](Ref atom, std::int64_t factor) {
    if (!total && factor == 1 && listing_[atom].type == type) return void(total = atom);
    const char* const cast = wrapping(type);
    const LaneStep laneStep =
        listing_[atom].laneStep * double(factor) + (total ? listing_[*total].laneStep : LaneStep());
    const std::string term = factor == 1
                                 ? concat(cast, "$0")
                                 : concat(cast, "$0 * ", cast, listing_[number(factor)].text);
    total = total ? listing_.value(type, concat(cast, "$1 + ", term), {atom, *total})
                  : listing_.value(type, term, {atom});
    listing_[*total].laneStep = laneStep;
  };
  for (const Term& term : value.terms) add(term.atom, term.factor);
  if (value.constant != 0 || !total) add(number(value.constant), 1);
  return *total;
}

Sum Arithmetic::zero(Scalar type) {
  if (type == Scalar::Bool || type == Scalar::None) return Sum::of(Scalar::Bool, Listing::never);
  if (isInteger(type)) return Sum::number(type, 0);
  return Sum::of(type, listing_.constant(type, type == Scalar::Float ? "0.0f" : "0.0"));
}

Sum Arithmetic::line(Scalar type, std::string text, std::initializer_list<Sum> operands) {
  Refs refs;
  for (const Sum& operand : operands) refs.push_back(lineOf(operand));
  return Sum::of(type, listing_.value(type, std::move(text), std::move(refs)));
}

Sum Arithmetic::exactly(const Sum& value) {
  if (!value.isExact && !knowledge_.isWithin(value, Bounds::of(value.type)))
    return Sum::of(value.type, lineOf(value));
  return {value.type, true, value.constant, value.terms};
}

Sum Arithmetic::settled(Sum sum, bool isExact) {
  if (sum.isConstant()) return Sum::number(sum.type, sum.constant);
  if (sum.terms.size() > mostTerms) return Sum::of(sum.type, lineOf(sum));
  sum.isExact = isExact || sum.type == Scalar::Long ||
                knowledge_.boundsOf(sum).isWithin(Bounds::of(sum.type));
  return sum;
}

bool Arithmetic::isNatural(const Sum& value) {
  return knowledge_.isWithin(value, {0, Bounds::of(value.type).most});
}

Sum Arithmetic::combine(Op op, const Sum& left, const Sum& right, std::uint8_t flags) {
  if (!has(flags, Step::isIndex) && !(left.isConstant() && right.isConstant())) {
    const char* const cast = wrapping(left.type);
    const char* const sign = op == Op::Add ? " + " : op == Op::Subtract ? " - " : " * ";
    return line(left.type, concat(cast, "$0", sign, cast, "$1"), {left, right});
  }
  const bool isExact = has(flags, Step::cannotWrap);
  const Sum first = isExact ? exactly(left) : left;
  const Sum second = isExact ? exactly(right) : right;
  return settled(op == Op::Add        ? first + second
                 : op == Op::Subtract ? first - second
                                      : product(first, second),
                 isExact);
}

Sum Arithmetic::progress(const Sum& start, const Sum& step, const Sum& round, std::uint8_t flags) {
  if (!has(flags, Step::cannotWrap)) return settled(start + product(step, round), false);
  return settled(exactly(start) + product(exactly(step), round), true);
}

Sum Arithmetic::product(const Sum& left, const Sum& right) {
  Sum total = left * right.constant + Sum{left.type, true, 0, right.terms} * left.constant;
  for (const Term& first : left.terms) {
    for (const Term& second : right.terms) {
      total = std::move(total) + Sum::of(Scalar::Long, productOfAtoms(first.atom, second.atom)) *
                                     wrappedProduct(first.factor, second.factor);
    }
  }
  return total;
}

Ref Arithmetic::productOfAtoms(Ref left, Ref right) {
  if (right < left) std::swap(left, right);
  const Ref next = listing_.size();
  const Ref atom = listing_.value(Scalar::Long, "(ulong)$0 * (ulong)$1", {left, right});
  if (atom != next) return atom;

  const AtomInfo first = knowledge_.about(Sum::of(Scalar::Long, left));
  const AtomInfo second = knowledge_.about(Sum::of(Scalar::Long, right));
  const auto [least, most] = std::minmax(
      {first.bounds.least * second.bounds.least, first.bounds.least * second.bounds.most,
       first.bounds.most * second.bounds.least, first.bounds.most * second.bounds.most});
  AtomInfo info{{least, most},
                std::min(first.alignment * second.alignment, Knowledge::largestAlignment)};
  if (!info.bounds.isWithin(Bounds::of(Scalar::Long))) info.bounds = Bounds::of(Scalar::Long);
  deriveSamples(info, first, second, wrappedProduct);
  if (info.samples) {
    listing_[atom].laneStep = listing_[left].laneStep * double(second.samples->front()) +
                              listing_[right].laneStep * double(first.samples->front());
  }
  knowledge_.describe(atom, std::move(info));
  return atom;
}

Sum Arithmetic::quotientAtom(const Sum& left, const Sum& right) {
  // It may be worked out in a block that breaks the assumptions, so it must not fault there.
  const Sum quotient =
      line(left.type, concat("$0 / max($1, ", literal(left.type, 1), ")"), {left, right});
  const AtomInfo first = knowledge_.about(left);
  const AtomInfo second = knowledge_.about(right);
  const WideInt largest = std::min(first.bounds.most, Bounds::of(left.type).most);
  AtomInfo info{{0, largest / std::max<WideInt>(second.bounds.least, 1)}};
  deriveSamples(info, first, second, [](std::int64_t dividend, std::int64_t divisor) {
    return dividend / std::max<std::int64_t>(divisor, 1);
  });
  knowledge_.describe(quotient.atom(), std::move(info));
  CodeLine& made = listing_[quotient.atom()];
  made.cost = right.isConstant() ? 3 : divisionCost;
  made.laneStep = {};
  return quotient;
}

std::optional<Sum> Arithmetic::divideSums(const Sum& left, const Sum& right, bool wantsRemainder) {
  const std::int64_t divisor = right.isConstant() ? right.constant : 0;
  const bool dividesTerms = divisor > 0 && std::ranges::all_of(left.terms, [&](const Term& term) {
                              return term.factor % divisor == 0;
                            });
  const bool isEarly = knowledge_.about(left).samples && knowledge_.about(right).samples;
  if (!(dividesTerms || isEarly) || !isNatural(left) ||
      !knowledge_.isWithin(right, {1, Bounds::of(right.type).most}))
    return std::nullopt;

  Sum quotient = Sum::number(left.type, 0);
  constexpr Bounds safe{INT64_MIN / 4, INT64_MAX / 4};
  const bool isSmall =
      knowledge_.boundsOf(left).isWithin(safe) && knowledge_.boundsOf(right).isWithin(safe);
  if (dividesTerms) {
    quotient.constant = left.constant / divisor - (left.constant % divisor < 0 ? 1 : 0);
    for (const Term& term : left.terms)
      quotient.terms.push_back({term.atom, term.factor / divisor});
  } else if (isSmall && knowledge_.areNegative({right - left + -1, left - right * 2}, false)) {
    // This and the next are indices that wrap round at an edge.
    quotient.constant = 1;
  } else if (!isSmall || !knowledge_.areNegative({left - right}, false)) {
    // Neighbours that share their high bits share their quotient.
    const std::int64_t unit =
        std::min(knowledge_.alignmentOf(left.terms), knowledge_.about(right).alignment);
    quotient = quotientAtom(left + -modulo(left.constant, unit), right);
  }
  return settled(wantsRemainder ? left - product(quotient, right) : quotient, true);
}

Sum Arithmetic::divide(Op op, const Sum& left, const Sum& right, std::uint8_t flags, Ref mask) {
  if (has(flags, Step::isIndex)) {
    if (std::optional<Sum> result = divideSums(left, right, op == Op::Remainder)) return *result;
  }
  const bool isSafe = right.isConstant() && right.constant != 0 && right.constant != -1;
  const bool isUnsigned = has(flags, Step::isUnsigned);
  if (isSafe && left.isConstant() && !isUnsigned) {
    return Sum::number(left.type, op == Op::Divide ? left.constant / right.constant
                                                   : left.constant % right.constant);
  }
  const std::string cast = signCast(left.type, isUnsigned);
  const std::string start = concat(cast, "$0", op == Op::Divide ? " / " : " % ", cast);
  // The choice has no line of its own, which might be shared from a skipped branch, and so be 0.
  Sum result = isSafe || mask == Listing::always ? line(left.type, start + "$1", {left, right})
                                                 : line(left.type, start + "($2 ? $1 : 1)",
                                                        {left, right, Sum::of(Scalar::Bool, mask)});
  listing_[result.atom()].cost = isSafe ? 4 : divisionCost;
  return result;
}

Sum Arithmetic::splitBits(Op op, const Sum& value, std::int64_t bits, std::uint8_t flags) {
  const std::int64_t power = std::int64_t{1} << bits;
  if (op == Op::LowBits && knowledge_.alignmentOf(value.terms) >= power)
    return Sum::number(value.type, modulo(value.constant, power));
  if (has(flags, Step::isIndex)) {
    const std::optional<Sum> result =
        divideSums(value, Sum::number(value.type, power), op == Op::LowBits);
    if (result) return *result;
  }
  if (op == Op::ShiftRight)
    return line(value.type,
                concat(signCast(value.type, has(flags, Step::isUnsigned)), "$0 >> ", bits),
                {value});
  Sum low = line(value.type, concat("$0 & ", literal(value.type, power - 1)), {value});
  knowledge_.describe(low.atom(), {{0, power - 1}});
  return low;
}

Sum Arithmetic::convert(const Sum& value, Scalar type, std::uint8_t flags) {
  const bool isIndex = has(flags, Step::isIndex);
  if (type > value.type && has(flags, Step::isUnsigned))
    return extendWithZeros(value, type, isIndex);
  if (!isIndex && !value.isConstant()) return line(type, "$0", {value});
  return type > value.type ? asType(exactly(value), type) : settled(asType(value, type), false);
}

Sum Arithmetic::extendWithZeros(const Sum& value, Scalar type, bool isIndex) {
  const std::int64_t span = std::int64_t{1} << (8 * sizeOf(value.type));
  if (value.isConstant()) return Sum::number(type, modulo(value.constant, span));
  if (isIndex && knowledge_.isWithin(value, {0, span - 1}))
    return settled(asType(value, type), true);
  // Adding to bits that are known to be clear cannot wrap.
  const std::int64_t unit = isIndex ? std::min(knowledge_.alignmentOf(value.terms), span) : 1;
  const std::int64_t low = modulo(value.constant, unit);
  const Ref narrow = lineOf(value + -low);
  const Ref wide = listing_.value(type, signCast(value.type, true) + "$0", {narrow});
  listing_[wide].laneStep = listing_[narrow].laneStep;
  knowledge_.describe(wide, {{0, span - unit}, unit});
  return Sum::of(type, wide) + low;
}

std::optional<bool> Arithmetic::decide(Op op, const Sum& left, const Sum& right,
                                       std::uint8_t flags) {
  if (op == Op::Equal && left.terms == right.terms)
    return Sum::number(left.type, (left - right).constant).constant == 0;
  if (has(flags, Step::isUnsigned)) {
    if (left.isConstant() && right.isConstant())
      return std::uint64_t(left.constant) < std::uint64_t(right.constant);
    if (!isNatural(left) || !isNatural(right)) return std::nullopt;
  }
  const auto fitsType = [&](const Sum& value) {
    return (value.isExact && value.type != Scalar::Long) ||
           knowledge_.isWithin(value, Bounds::of(value.type));
  };
  if (!fitsType(left) || !fitsType(right)) return std::nullopt;
  // The difference is worked out modulo 2^64, so the true one must be well inside that.
  constexpr Bounds safe{INT64_MIN / 4 * 3, INT64_MAX / 4 * 3};
  const Sum difference = left - right;
  const Bounds first = knowledge_.boundsOf(left);
  const Bounds second = knowledge_.boundsOf(right);
  if (!Bounds{first.least - second.most, first.most - second.least}.isWithin(safe) ||
      !knowledge_.boundsOf(difference).isWithin(safe))
    return std::nullopt;

  const bool isExpected = has(flags, Step::isCount);
  if (knowledge_.areNegative({difference}, isExpected)) return op == Op::Less;
  if (knowledge_.areNegative({difference * -1 + (op == Op::Less ? -1 : 0)}, isExpected))
    return false;
  return std::nullopt;
}

Ref Arithmetic::compare(Op op, const Sum& left, const Sum& right, std::uint8_t flags) {
  if (const std::optional<bool> known = decide(op, left, right, flags))
    return *known ? Listing::always : Listing::never;
  const std::string cast = signCast(left.type, has(flags, Step::isUnsigned));
  return line(Scalar::Bool, concat(cast, "$0", op == Op::Less ? " < " : " == ", cast, "$1"),
              {left, right})
      .atom();
}

Sum Arithmetic::select(Ref condition, const Sum& ifTrue, const Sum& ifFalse) {
  const Scalar type = ifTrue.type;
  if (listing_.isTrue(condition)) return ifTrue;
  if (condition == Listing::never) return ifFalse;
  if (ifTrue.isSameAs(ifFalse)) return ifTrue.isExact ? ifFalse : ifTrue;
  if (type == Scalar::Bool && ifFalse.atom() == Listing::never)
    return Sum::of(type, both(listing_, condition, ifTrue.atom()));
  if (type == Scalar::Bool && ifTrue.atom() == Listing::always)
    return Sum::of(type, either(listing_, condition, ifFalse.atom()));

  const Refs operands{condition, lineOf(ifTrue), lineOf(ifFalse)};
  const Ref next = listing_.size();
  const Ref chosen = listing_.value(type, "$0 ? $1 : $2", operands);
  if (chosen != next || !isInteger(type)) return Sum::of(type, chosen);
  const AtomInfo first = knowledge_.about(ifTrue);
  const AtomInfo second = knowledge_.about(ifFalse);
  const Bounds either{std::min(first.bounds.least, second.bounds.least),
                      std::max(first.bounds.most, second.bounds.most)};
  knowledge_.describe(chosen, {either.isWithin(Bounds::of(type)) ? either : Bounds::of(type),
                               std::min(first.alignment, second.alignment)});
  listing_[chosen].laneStep =
      listing_[operands[ifTrue.terms.size() >= ifFalse.terms.size() ? 1 : 2]].laneStep;
  return Sum::of(type, chosen);
}

} // namespace kiln::detail
