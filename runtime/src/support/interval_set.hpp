#pragma once

#include "support/interval.hpp"
#include "support/recycler.hpp"

#include <map>
#include <vector>

namespace kiln::detail {

/// A set of integers that changes bit by bit. An operation takes logarithmic time, beside that for
/// the intervals that it gives or deletes. For a set that is made once, see `IntervalList`.
class IntervalSet {
public:
  void add(Interval added);
  void remove(Interval removed);
  void clear() noexcept { beginByEnd_.clear(); }

  [[nodiscard]] bool empty() const noexcept { return beginByEnd_.empty(); }
  [[nodiscard]] std::size_t intervalCount() const noexcept { return beginByEnd_.size(); }
  [[nodiscard]] bool contains(Interval part) const noexcept;
  /// The parts of `whole` that are in the set.
  [[nodiscard]] QuickVector<Interval> present(Interval whole) const;
  /// The parts of `whole` that are not.
  [[nodiscard]] QuickVector<Interval> missing(Interval whole) const;

private:
  /// Intervals that do not touch.
  std::map<std::size_t, std::size_t, std::less<>,
           Recycler<std::pair<const std::size_t, std::size_t>>>
      beginByEnd_;
};

} // namespace kiln::detail
