// Integer operations on sums. What has no sum becomes a line of the listing, and so a new atom.
#pragma once

#include "merge/knowledge.hpp"

namespace kiln::detail {

class Arithmetic {
public:
  Arithmetic(Listing& listing, Knowledge& knowledge) : listing_(listing), knowledge_(knowledge) {}

  /// A line that holds the value.
  Ref lineOf(const Sum& value);
  Sum zero(Scalar type);

  /// For `Add`, `Subtract` and `Multiply`. Here and below, `flags` are a step's.
  Sum combine(Op op, const Sum& left, const Sum& right, std::uint8_t flags);
  /// `start + step * round`, where only the whole need not wrap.
  Sum progress(const Sum& start, const Sum& step, const Sum& round, std::uint8_t flags);
  /// For `Divide` and `Remainder`. Where `mask` is false, the divisor may be anything.
  Sum divide(Op op, const Sum& left, const Sum& right, std::uint8_t flags, Ref mask);
  /// For `ShiftRight` and `LowBits`.
  Sum splitBits(Op op, const Sum& value, std::int64_t bits, std::uint8_t flags);
  Sum convert(const Sum& value, Scalar type, std::uint8_t flags);
  /// For `Less` and `Equal`.
  Ref compare(Op op, const Sum& left, const Sum& right, std::uint8_t flags);
  Sum select(Ref condition, const Sum& ifTrue, const Sum& ifFalse);

private:
  Sum exactly(const Sum& value);
  Sum settled(Sum sum, bool isExact);
  Sum product(const Sum& left, const Sum& right);
  Ref productOfAtoms(Ref left, Ref right);
  std::optional<Sum> divideSums(const Sum& left, const Sum& right, bool wantsRemainder);
  Sum quotientAtom(const Sum& left, const Sum& right);
  Sum extendWithZeros(const Sum& value, Scalar type, bool isIndex);
  std::optional<bool> decide(Op op, const Sum& left, const Sum& right, std::uint8_t flags);
  bool isNatural(const Sum& value);
  Sum line(Scalar type, std::string text, std::initializer_list<Sum> operands);

  Listing& listing_;
  Knowledge& knowledge_;
};

} // namespace kiln::detail
