// Checks a kernel's output against values that the host works out in its own way.
#pragma once

#include "problem.hpp"

namespace kiln::bench {

struct Strictness {
  /// The error allowed, as a share of the expected value or of 1, whichever is greater.
  double tolerance = 0;
  /// If not 0, only about so many elements are compared. The rest need only have been written.
  std::size_t samples = 0;
  /// The share of the compared elements that may differ, where rounding decides a branch.
  double outliers = 0;
  /// The output starts as zeros, not rubbish, and each launch adds the expected value to it.
  bool accumulates = false;
};

/// Any thread may call it.
using ExpectedAt = std::function<double(std::size_t index)>;

/// An output of `count` numbers: `float`, `double`, `int`, `unsigned` or `std::uint8_t`.
template <class Number>
Result expect(std::size_t count, const Strictness& strictness, const ExpectedAt& expectedAt);

} // namespace kiln::bench
