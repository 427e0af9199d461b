// The transfer functions of the affine and range analysis: what each operation on indices makes of
// its operands' forms.
//
//   with x in 0..255     (4x + 3) / 4   is   x, and no instruction
//                        4x + 3 < 1024  is   true
//                        (4x + 3) * n   is   4(x*n) + 3n, with one new atom for x*n
//
// What has no affine form becomes an instruction, whose range is declared, and so a new atom.
#pragma once

#include "ir/analysis/ranges.hpp"
#include "ir/builder.hpp"

#include <span>

namespace kiln::detail::ir {

class Algebra {
public:
  /// A longer form is unlikely to be an address, and would be added up again and again.
  static constexpr std::size_t mostTerms = 10;

  Algebra(Builder& builder, Ranges& ranges) : builder_(builder), ranges_(ranges) {}

  /// An instruction that holds the value.
  Ref valueOf(const Affine& form);
  Affine constant(Type type, std::int64_t number);

  /// The form of an arithmetic instruction with these operands. Unless it `isIndex`, only constants
  /// are folded: spreading a hash's sums over their terms would lengthen the code.
  Affine evaluate(const Instruction& like, std::span<const Affine> operands, bool isIndex,
                  Ref mask = always);
  /// The instruction as it is, with these operands.
  Affine instantiate(const Instruction& like, std::span<const Affine> operands, Ref mask = always);
  Affine select(Ref condition, const Affine& ifTrue, const Affine& ifFalse);

  /// The two atoms whose product this one is, or nothing.
  [[nodiscard]] std::optional<std::pair<Ref, Ref>> factorsOf(Ref atom) const;

private:
  Affine linear(const Instruction& like, std::span<const Affine> operands);
  Affine exactly(const Affine& value);
  Affine settled(Affine form, bool isExact);
  Affine product(const Affine& left, const Affine& right);
  Ref productOfAtoms(Ref left, Ref right);
  Affine extendWithZeros(const Affine& value, Type type, bool isIndex);
  Affine divide(const Instruction& like, std::span<const Affine> operands, bool isIndex, Ref mask);
  Affine splitBits(const Instruction& like, std::span<const Affine> operands, bool isIndex);
  std::optional<Affine> divideForms(const Affine& left, const Affine& right, bool wantsRemainder);
  Affine quotientAtom(const Affine& left, const Affine& right);
  std::optional<bool> decide(const Instruction& like, const Affine& left, const Affine& right);
  bool isNatural(const Affine& value);

  void declare(Ref atom, Bounds bounds, std::int64_t alignment = 1);
  Affine declarePart(Affine part, const Affine& whole, std::int64_t divisor, bool isRemainder);
  template <class Combine>
  void deriveSamples(Ref atom, const Affine& left, const Affine& right, const Combine& combine);

  Builder& builder_;
  Ranges& ranges_;
  std::unordered_map<Ref, std::pair<Ref, Ref>> factors_;
};

} // namespace kiln::detail::ir
