// One path through a kernel's tests, for all the items and iterations that take it. Those are the
// integer points in a box that meet some linear constraints:
//
//   x in 0..99, then isNegative(x - 10)     first path:   x in 0..9
//                                           second path:  x in 10..99
//
// An evaluation that asks a question with two answers gets one, and is run again for the other.
#pragma once

#include "ir/analysis/ranges.hpp"

namespace kiln::detail::ir {

/// Both ends are included. An *open* end is only that of a type, since the value comes from data.
struct Span : Bounds {
  bool isOpenBelow = false;
  bool isOpenAbove = false;

  [[nodiscard]] bool isOpen() const { return isOpenBelow || isOpenAbove; }
  [[nodiscard]] bool isPoint() const { return least == most && !isOpen(); }
  /// The least span that holds both.
  [[nodiscard]] Span joinedWith(const Span& other) const;
};

/// The atoms of its `Affine` forms are its own variables.
class Path {
public:
  /// Goes back to the first path.
  void restart();
  /// Goes on to the next one, if there is another.
  bool advance();

  Affine addVariable(const Span& span);
  [[nodiscard]] const Span& spanOfVariable(Ref variable) const {
    return variables_[std::size_t(variable)];
  }
  [[nodiscard]] Span spanOf(const Affine& form) const;

  /// Gives false on one path, and true on another.
  bool choose();
  bool isNegative(const Affine& form);
  /// Leaves only the points at which the form is at most 0.
  void require(const Affine& form);

  /// Cleared once no point is left.
  bool isFeasible = true;
  /// Cleared once a point of the box may be one that the kernel never gets to.
  bool isExact = true;

private:
  void clear();
  [[nodiscard]] Span boxOf(const Affine& form, Ref without = none) const;
  /// Only the upper end counts.
  [[nodiscard]] Span mostOf(Affine form) const;
  void narrow(const Term& term, const Affine& form);

  std::vector<Span> variables_;
  /// Each has several variables, and is at most 0.
  std::vector<Affine> constraints_;
  std::vector<bool> choices_;
  std::size_t nextChoice_ = 0;
};

/// Whether its numbers are small enough to subtract from another's without wrapping round.
bool isTame(const Affine& form);
/// Rounded down. The divisor is positive.
WideInt floorDivide(WideInt dividend, WideInt divisor);

} // namespace kiln::detail::ir
