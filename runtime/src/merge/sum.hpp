// Integers as sums of multiples of a listing's lines. Two items' addresses are then seen to be
// equal, or a fixed distance apart, however the kernel spelled them.
#pragma once

#include "merge/listing.hpp"

namespace kiln::detail {

struct Term {
  Ref atom; ///< Stands for the line's value, extended with its sign.
  std::int64_t factor;

  friend auto operator<=>(const Term&, const Term&) = default;
};
/// Sorted by atom, with no factor of 0.
using Terms = std::vector<Term>;

/// A value of any type. One that is not an integer is a single atom. Arithmetic is modulo 2^64.
struct Sum {
  Scalar type = Scalar::Long;
  /// Whether the sum is the value extended with its sign, and not only right in the type's bits.
  bool isExact = true;
  std::int64_t constant = 0;
  Terms terms = {};

  static Sum of(Scalar type, Ref atom) { return {type, true, 0, {{atom, 1}}}; }
  /// Cut to the type's width.
  static Sum number(Scalar type, std::int64_t value);

  [[nodiscard]] bool isConstant() const { return terms.empty(); }
  /// For a value that is not an integer.
  [[nodiscard]] Ref atom() const { return terms.front().atom; }
  [[nodiscard]] bool isSameAs(const Sum& other) const {
    return constant == other.constant && terms == other.terms;
  }
};

/// These keep the left operand's type and exactness.
Sum operator+(Sum left, const Sum& right);
Sum operator+(Sum left, std::int64_t right);
Sum operator*(Sum left, std::int64_t right);
inline Sum operator-(Sum left, const Sum& right) { return std::move(left) + right * -1; }

inline std::int64_t wrappedProduct(std::int64_t left, std::int64_t right) {
  return std::int64_t(std::uint64_t(left) * std::uint64_t(right));
}
inline std::int64_t wrappedSum(std::int64_t left, std::int64_t right) {
  return std::int64_t(std::uint64_t(left) + std::uint64_t(right));
}
/// From 0 to `divisor - 1`.
inline std::int64_t modulo(std::int64_t value, std::int64_t divisor) {
  const std::int64_t rest = value % divisor;
  return rest < 0 ? rest + divisor : rest;
}

inline bool isInteger(Scalar type) { return type >= Scalar::Char && type <= Scalar::Long; }

} // namespace kiln::detail
