// The affine form of every integer in a finished kernel. For
//
//   %0 = get_global_id i64 dim=0     %2 = add i64 %0 1:i64
//   %1 = argument i64 @n             %3 = mul i64 %2 %1
//
// it gives `%3 = %0 * %1 + %1`. Coarsening applies the same rules, `Algebra`, to the code that it
// is still writing.
#pragma once

#include "ir/analysis/algebra.hpp"

namespace kiln::detail::ir {

/// `scale` times the product of some values, each extended with its sign.
struct Monomial {
  std::int64_t scale;
  Refs factors;
};

struct Polynomial {
  std::int64_t constant;
  std::vector<Monomial> monomials;
  /// As in `Affine`.
  bool isExact;
};

class AffineAnalysis {
public:
  explicit AffineAnalysis(const Kernel& kernel);
  AffineAnalysis(const AffineAnalysis&) = delete;
  AffineAnalysis& operator=(const AffineAnalysis&) = delete;
  ~AffineAnalysis() = default;

  /// The factors are earlier values for an operation of `Family::Linear`, but for a `ZeroExtend` of
  /// what may be negative. Any other value is its own only factor.
  [[nodiscard]] Polynomial polynomialOf(Ref value) const;
  /// A power of two that divides the value.
  [[nodiscard]] std::int64_t alignmentOf(Ref value) const;

private:
  std::optional<Affine> evaluate(const Instruction& instruction);
  Affine asAtom(Ref value);
  void addFactors(Ref atom, Refs& factors) const;

  const Kernel& kernel_;
  /// The forms' atoms are instructions here: a stand-in for each of the kernel's values that is
  /// one, and the products of those.
  Builder atoms_{Interface()};
  Ranges ranges_{atoms_.kernel()};
  Algebra algebra_{atoms_, ranges_};
  std::vector<std::optional<Affine>> forms_;
};

} // namespace kiln::detail::ir
