#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace kiln::detail {

/// From `begin` up to, but not including, `end`.
struct Interval {
  std::size_t begin;
  std::size_t end;

  [[nodiscard]] std::size_t size() const noexcept { return end - begin; }
  [[nodiscard]] bool empty() const noexcept { return end <= begin; }
  friend bool operator==(const Interval&, const Interval&) = default;
};

/// A set of integers, kept as sorted intervals that do not touch. Adding in order is cheapest.
class IntervalSet {
public:
  void add(Interval added);
  void remove(Interval removed);
  void clear() noexcept { intervals_.clear(); }

  [[nodiscard]] bool empty() const noexcept { return intervals_.empty(); }
  [[nodiscard]] bool contains(Interval part) const noexcept;
  [[nodiscard]] bool intersects(const IntervalSet& other) const noexcept;
  /// The parts of `whole` that are in the set.
  [[nodiscard]] std::vector<Interval> present(Interval whole) const;
  /// The parts of `whole` that are not.
  [[nodiscard]] std::vector<Interval> missing(Interval whole) const;

  /// Takes intervals in any order, overlapping or not.
  static IntervalSet unionOf(std::vector<Interval> intervals);

private:
  /// The stored intervals that overlap `whole`.
  [[nodiscard]] std::span<const Interval> overlapping(Interval whole) const noexcept;

  std::vector<Interval> intervals_;
};

constexpr std::size_t roundUp(std::size_t value, std::size_t multiple) noexcept {
  return (value + multiple - 1) / multiple * multiple;
}

} // namespace kiln::detail
