#include "support/interval_set.hpp"

#include <algorithm>

namespace kiln::detail {

void IntervalSet::add(Interval added) {
  if (added.empty()) return;
  const auto first = std::ranges::lower_bound(intervals_, added.begin, {}, &Interval::end);
  const auto last = std::ranges::upper_bound(intervals_, added.end, {}, &Interval::begin);
  if (first == last) {
    intervals_.insert(first, added);
    return;
  }
  *first = {std::min(added.begin, first->begin), std::max(added.end, (last - 1)->end)};
  intervals_.erase(first + 1, last);
}

void IntervalSet::remove(Interval removed) {
  const std::span<const Interval> hit = overlapping(removed);
  if (hit.empty()) return;
  const Interval before{hit.front().begin, removed.begin};
  const Interval after{removed.end, hit.back().end};
  const auto first = intervals_.begin() + (hit.data() - intervals_.data());
  auto position = intervals_.erase(first, first + std::ssize(hit));
  if (!after.empty()) position = intervals_.insert(position, after);
  if (!before.empty()) intervals_.insert(position, before);
}

bool IntervalSet::contains(Interval part) const noexcept {
  const std::span<const Interval> hit = overlapping(part);
  return part.empty() || (hit.size() == 1 && hit[0].begin <= part.begin && hit[0].end >= part.end);
}

bool IntervalSet::intersects(const IntervalSet& other) const noexcept {
  return std::ranges::any_of(intervals_,
                             [&](Interval mine) { return !other.overlapping(mine).empty(); });
}

std::vector<Interval> IntervalSet::present(Interval whole) const {
  std::vector<Interval> parts;
  for (const Interval stored : overlapping(whole)) {
    parts.push_back({std::max(stored.begin, whole.begin), std::min(stored.end, whole.end)});
  }
  return parts;
}

std::vector<Interval> IntervalSet::missing(Interval whole) const {
  std::vector<Interval> gaps;
  for (const Interval stored : overlapping(whole)) {
    if (whole.begin < stored.begin) gaps.push_back({whole.begin, stored.begin});
    whole.begin = stored.end;
  }
  if (!whole.empty()) gaps.push_back(whole);
  return gaps;
}

IntervalSet IntervalSet::unionOf(std::vector<Interval> intervals) {
  std::ranges::sort(intervals, {}, &Interval::begin);
  IntervalSet set;
  for (const Interval interval : intervals) set.add(interval);
  return set;
}

std::span<const Interval> IntervalSet::overlapping(Interval whole) const noexcept {
  if (whole.empty()) return {};
  return {std::ranges::upper_bound(intervals_, whole.begin, {}, &Interval::end),
          std::ranges::lower_bound(intervals_, whole.end, {}, &Interval::begin)};
}

} // namespace kiln::detail
