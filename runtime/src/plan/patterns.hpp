// Turns the stores of a launch into the stretches of bytes that they fill. Those to `p[i].x` and
// `p[i].y` each leave gaps, but side by side they leave none.
#pragma once

#include "ir/bounds/bounds.hpp"

namespace kiln::detail {

/// Byte offsets from a pointer, up to but not including `end`.
struct Stretch {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] bool empty() const noexcept { return end <= begin; }
  /// Grows to hold the other too.
  void include(Stretch other) noexcept {
    if (other.empty()) return;
    *this = empty() ? other : Stretch{std::min(begin, other.begin), std::max(end, other.end)};
  }
  friend auto operator<=>(const Stretch&, const Stretch&) = default;
};

/// A stretch, and each copy of it that the repeats make.
struct Pattern {
  std::vector<ir::Reach::Repeat> repeats;
  Stretch first;

  friend auto operator<=>(const Pattern&, const Pattern&) = default;
};

/// Their union, sorted; or nothing if it has too many short parts to be moved one by one.
std::optional<std::vector<Stretch>> unionOf(std::vector<Pattern> patterns);

} // namespace kiln::detail
