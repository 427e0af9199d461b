// Gives a kernel's integers their affine forms on one path, on demand. evaluator.cpp has the tests
// and the loops, and arithmetic.cpp the operations that are not sums.
#pragma once

#include "ir/bounds/bounds.hpp"

namespace kiln::detail::ir {

/// Each level has fewer paths than the one before, and the last has one.
enum class Precision : std::uint8_t { Full, WithoutDataTests, WithoutTests };

class Evaluator {
public:
  Evaluator(const BoundsAnalysis& analysis, const BoundsAnalysis::Launch& launch)
      : analysis_(analysis), kernel_(analysis.kernel()), launch_(launch) {}

  /// Adds what the access reaches on each path. False if there are too many.
  bool addReaches(Ref access, Precision precision, int mostPaths, std::vector<Reach>& reaches);

private:
  Reach reachOf(Ref access);
  [[nodiscard]] std::optional<Lattice> latticeOf(const Affine& offset, Ref access) const;
  [[nodiscard]] Axis axisOf(Ref variable, Ref access) const;
  /// Leaves only the points at which the mask has this value.
  void assume(Ref mask, bool value);
  bool truthOf(Ref test);
  bool findTruth(Ref test);
  bool isLess(const Affine& left, const Affine& right);
  bool unknownTruth();

  /// Its signed value.
  Affine valueOf(Ref value);
  Affine findValue(Ref value);
  Affine sumOf(const Polynomial& polynomial);
  Affine queryOf(Op op, std::size_t dim);
  Affine iterationOf(Ref loop);
  Affine phiOf(Ref phi);
  void leave(Ref loop);
  Affine loadOf(const Instruction& load);
  template <class Find>
  Affine remembered(std::int64_t key, const Find& find);

  Affine arithmeticOf(const Instruction& each);
  Affine productOf(const Affine& left, const Affine& right);
  Affine wrapped(Affine form, Type type);
  Affine unsignedOf(const Affine& value, Type type);
  Affine divide(const Affine& dividend, const Affine& divisor, bool wantsRemainder);
  Affine divideSigned(const Instruction& each, const Affine& dividend, const Affine& divisor);
  Affine divideUnsigned(const Instruction& each, const Affine& dividend, const Affine& divisor);
  Affine bitsOf(const Instruction& each, const Affine& left, const Affine& right);
  /// Some value in the span, of which nothing more is known.
  Affine anyIn(Span span);
  Affine anyOf(Type type, bool isData);
  bool isNegative(const Affine& form) { return path_.isNegative(form); }

  const BoundsAnalysis& analysis_;
  const Kernel& kernel_;
  const BoundsAnalysis::Launch& launch_;
  Precision precision_ = Precision::Full;
  Path path_;
  /// On this path. A key is an instruction, or below zero a query; a truth is 0 or 1.
  std::vector<std::pair<std::int64_t, Affine>> known_;
  /// Each variable that is a loaded word, and its array.
  std::vector<std::pair<Ref, std::int32_t>> loadedWords_;
};

} // namespace kiln::detail::ir
