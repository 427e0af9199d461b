#pragma once

#include <algorithm>
#include <cstddef>

namespace kiln::detail {

/// From `begin` up to, but not including, `end`.
struct Interval {
  std::size_t begin;
  std::size_t end;

  [[nodiscard]] constexpr std::size_t size() const noexcept { return end - begin; }
  [[nodiscard]] bool empty() const noexcept { return end <= begin; }
  /// The part that also lies in `other`, which may be empty.
  [[nodiscard]] Interval clippedTo(Interval other) const noexcept {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  [[nodiscard]] Interval joinedWith(Interval other) const noexcept {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  friend bool operator==(const Interval&, const Interval&) = default;
};

constexpr std::size_t roundUp(std::size_t value, std::size_t multiple) noexcept {
  return (value + multiple - 1) / multiple * multiple;
}

} // namespace kiln::detail
