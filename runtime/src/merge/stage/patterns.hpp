// The accesses that any thread of a group could make on an item's behalf, because their place and
// their mask follow from the item's ids, the arguments and a loop's iteration alone. In
//
//   if (x < n) for (k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
//
// `a` has the axes y and k, and `b` has x and k.
#pragma once

#include "ir/kernel.hpp"

#include <array>

namespace kiln::detail::ir {

/// It follows the range's three dimensions.
inline constexpr std::size_t iterationAxis = 3;
inline constexpr std::size_t axisCount = 4;

/// One of the conditions that a mask is the conjunction of.
struct Test {
  Ref value;
  bool isNegated;

  friend auto operator<=>(const Test&, const Test&) = default;
};

/// Accesses that an item makes together, to adjacent fields of one size.
struct Pattern {
  /// The loop that they are in, or `none`. It is outermost, and all items share its count.
  Ref loop = none;
  /// Whether they come before its exit test, so that its last iteration makes them too.
  bool isBeforeExit = false;
  /// A power of two that divides the number of iterations that make them.
  std::int64_t tripAlignment = 1;
  /// For each field, from the lowest address, the accesses to it.
  std::vector<Refs> fields = {};
  /// They happen where all of these hold. One that depends on an id which is not an axis holds for
  /// a group's first item if it holds for any.
  std::vector<Test> tests = {};

  /// Those that the place depends on, by growing stride.
  std::vector<std::size_t> axes = {};
  /// In bytes, for typical arguments. These and the next only guide choices.
  std::array<std::int64_t, axisCount> strides{};
  std::int64_t firstOffset = 0;

  [[nodiscard]] Ref first() const { return fields.front().front(); }
  [[nodiscard]] bool has(std::size_t axis) const;
};

/// For a kernel in predicated form. A load is found only if it can be made at the start of its
/// loop, or outside loops at the kernel's; and a store only if it can be left to the kernel's end.
std::vector<Pattern> findPatterns(const Kernel& kernel);

/// The tests for entering the loop of a pattern. Each holds for a group's first item if for any.
std::vector<Test> testsToEnter(const Kernel& kernel, Ref loop);

} // namespace kiln::detail::ir
