#pragma once

#include "support/interval.hpp"

#include <span>
#include <vector>

namespace kiln::detail {

/// A set of integers that is made once, as an array of sorted intervals that do not touch.
class IntervalList {
public:
  IntervalList() = default;
  /// Takes intervals in any order, overlapping or not.
  explicit IntervalList(std::vector<Interval> intervals);

  [[nodiscard]] std::span<const Interval> intervals() const noexcept { return intervals_; }
  /// The shorter of the two lists sets the time.
  [[nodiscard]] bool intersects(const IntervalList& other) const noexcept;

private:
  std::vector<Interval> intervals_;
};

} // namespace kiln::detail
