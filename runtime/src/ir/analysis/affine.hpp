// An integer in affine form: a constant plus multiples of atoms, which are the values that cannot
// be taken apart. `(y + 1) * 64 + x` and `x + 64 * y` become `x + 64y + 64` and `x + 64y`, and so
// are seen to be 64 apart, however the kernel spelled them.
#pragma once

#include "ir/kernel.hpp"

namespace kiln::detail::ir {

struct Term {
  Ref atom; ///< Stands for the instruction's value, extended with its sign.
  std::int64_t factor;

  friend auto operator<=>(const Term&, const Term&) = default;
};
/// Sorted by atom, with no factor of 0.
using Terms = std::vector<Term>;

/// A value of any type. One that is not an integer is a single atom. Arithmetic is modulo 2^64.
struct Affine {
  Type type = Type::I64;
  /// Whether the sum is the value extended with its sign, and not only right in the type's bits.
  bool isExact = true;
  std::int64_t constant = 0;
  Terms terms = {};

  static Affine of(Type type, Ref atom) { return {type, true, 0, {{atom, 1}}}; }
  /// Cut to the type's width.
  static Affine number(Type type, std::int64_t value);

  [[nodiscard]] bool isConstant() const { return terms.empty(); }
  /// For a value that is a single atom.
  [[nodiscard]] Ref atom() const { return terms.front().atom; }
  [[nodiscard]] bool isSameAs(const Affine& other) const {
    return constant == other.constant && terms == other.terms;
  }
};

/// These keep the left operand's type and exactness.
Affine operator+(Affine left, const Affine& right);
Affine operator+(Affine left, std::int64_t right);
Affine operator*(Affine left, std::int64_t right);
inline Affine operator-(Affine left, const Affine& right) { return std::move(left) + right * -1; }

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

} // namespace kiln::detail::ir
