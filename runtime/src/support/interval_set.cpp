#include "support/interval_set.hpp"

namespace kiln::detail {

void IntervalSet::add(Interval added) {
  if (added.empty()) return;
  const bool isLast = empty() || beginByEnd_.rbegin()->first < added.begin;
  auto next = isLast ? beginByEnd_.end() : beginByEnd_.lower_bound(added.begin);
  for (; next != beginByEnd_.end() && next->second <= added.end; next = beginByEnd_.erase(next)) {
    added.begin = std::min(added.begin, next->second);
    if (next->first < added.end) continue;
    next->second = added.begin;
    return;
  }
  beginByEnd_.emplace_hint(next, added.end, added.begin);
}

void IntervalSet::remove(Interval removed) {
  if (removed.empty()) return;
  auto next = beginByEnd_.upper_bound(removed.begin);
  for (; next != beginByEnd_.end() && next->second < removed.end; next = beginByEnd_.erase(next)) {
    if (next->second < removed.begin) beginByEnd_.emplace_hint(next, removed.begin, next->second);
    if (next->first <= removed.end) continue;
    next->second = removed.end;
    return;
  }
}

bool IntervalSet::contains(Interval part) const noexcept {
  const auto found = beginByEnd_.lower_bound(part.end);
  return part.empty() || (found != beginByEnd_.end() && found->second <= part.begin);
}

QuickVector<Interval> IntervalSet::present(Interval whole) const {
  QuickVector<Interval> parts;
  if (whole.empty()) return parts;
  auto next = beginByEnd_.upper_bound(whole.begin);
  for (; next != beginByEnd_.end() && next->second < whole.end; ++next)
    parts.push_back(whole.clippedTo({next->second, next->first}));
  return parts;
}

QuickVector<Interval> IntervalSet::missing(Interval whole) const {
  QuickVector<Interval> gaps;
  for (const Interval stored : present(whole)) {
    if (whole.begin < stored.begin) gaps.push_back({whole.begin, stored.begin});
    whole.begin = stored.end;
  }
  if (!whole.empty()) gaps.push_back(whole);
  return gaps;
}

} // namespace kiln::detail
