#pragma once

#include "support/interval.hpp"

#include <bit>
#include <cstdint>
#include <limits>
#include <map>
#include <tuple>

namespace kiln::detail {

/// Intervals that may overlap, each with an owner, to be found by what they overlap.
///
/// They are sorted by the power of two above their size, and then by where they begin. So in each
/// size class, those that can reach a window are neighbours: they begin before its end, and less
/// than the class's size before its start.
template <class Owner>
class IntervalIndex {
public:
  /// The interval must not be empty, nor begin where another of this owner's does.
  void insert(Interval interval, Owner owner) {
    ends_.emplace(keyOf(interval, owner), interval.end);
  }
  void erase(Interval interval, Owner owner) { ends_.erase(keyOf(interval, owner)); }
  void clear() noexcept { ends_.clear(); }

  /// Calls `visit(overlap, owner)` for each interval that overlaps `window`.
  template <class Visit>
  void forEachOverlap(Interval window, Visit visit) const {
    for (auto entry = ends_.begin(); entry != ends_.end();) {
      const int sizeClass = std::get<0>(entry->first);
      const std::size_t largest =
          SIZE_MAX >> (std::numeric_limits<std::size_t>::digits - sizeClass);
      entry = ends_.lower_bound({sizeClass, window.begin - std::min(window.begin, largest), {}});
      for (; entry != ends_.end() && entry->first < Key{sizeClass, window.end, {}}; ++entry) {
        const Interval overlap = window.clippedTo({std::get<1>(entry->first), entry->second});
        if (!overlap.empty()) visit(overlap, std::get<2>(entry->first));
      }
      entry = ends_.lower_bound({sizeClass + 1, 0, {}});
    }
  }

private:
  /// No `Owner` may be less than a value-initialised one.
  using Key = std::tuple<int, std::size_t, Owner>;

  static Key keyOf(Interval interval, Owner owner) {
    return {static_cast<int>(std::bit_width(interval.size())), interval.begin, owner};
  }

  std::map<Key, std::size_t> ends_;
};

} // namespace kiln::detail
