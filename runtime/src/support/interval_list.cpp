#include "support/interval_list.hpp"

#include <utility>

namespace kiln::detail {

IntervalList::IntervalList(std::vector<Interval> intervals) : intervals_(std::move(intervals)) {
  if (!std::ranges::is_sorted(intervals_, {}, &Interval::begin))
    std::ranges::sort(intervals_, {}, &Interval::begin);
  std::size_t kept = 0;
  for (const Interval interval : intervals_) {
    if (interval.empty()) continue;
    if (kept != 0 && interval.begin <= intervals_[kept - 1].end) {
      intervals_[kept - 1].end = std::max(intervals_[kept - 1].end, interval.end);
    } else {
      intervals_[kept++] = interval;
    }
  }
  intervals_.resize(kept);
}

bool IntervalList::intersects(const IntervalList& other) const noexcept {
  const bool isShorter = intervals_.size() < other.intervals_.size();
  const std::vector<Interval>& longer = isShorter ? other.intervals_ : intervals_;
  return std::ranges::any_of(isShorter ? intervals_ : other.intervals_, [&](Interval each) {
    const auto next = std::ranges::upper_bound(longer, each.begin, {}, &Interval::end);
    return next != longer.end() && next->begin < each.end;
  });
}

} // namespace kiln::detail
