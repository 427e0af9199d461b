#include "plan/patterns.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

constexpr std::int64_t mostLongStretches = 1 << 16;
constexpr std::int64_t mostShortStretches = 16;
constexpr std::int64_t shortestLongStretch = 256;

/// Takes in the repeats that leave no gaps.
void fillOut(Pattern& pattern) {
  auto repeat = pattern.repeats.begin();
  for (;
       repeat != pattern.repeats.end() && repeat->stride <= pattern.first.end - pattern.first.begin;
       ++repeat)
    pattern.first.end += repeat->stride * (repeat->count - 1);
  pattern.repeats.erase(pattern.repeats.begin(), repeat);
}

/// Joins those that repeat alike and touch. Says whether there were any.
bool joinNeighbours(std::vector<Pattern>& patterns) {
  std::ranges::for_each(patterns, fillOut);
  std::ranges::sort(patterns);
  std::size_t kept = 0;
  for (std::size_t next = 1; next < patterns.size(); ++next) {
    if (patterns[next].repeats == patterns[kept].repeats &&
        patterns[next].first.begin <= patterns[kept].first.end) {
      patterns[kept].first.include(patterns[next].first);
    } else if (++kept != next) {
      patterns[kept] = std::move(patterns[next]);
    }
  }
  if (kept + 1 >= patterns.size()) return false;
  patterns.resize(kept + 1);
  return true;
}

} // namespace

std::optional<std::vector<Stretch>> unionOf(std::vector<Pattern> patterns) {
  while (joinNeighbours(patterns)) continue;
  std::vector<Pattern> copies;
  for (const Pattern& pattern : patterns) {
    const std::size_t start = copies.size();
    const bool isLong = pattern.first.end - pattern.first.begin >= shortestLongStretch;
    copies.push_back({{}, pattern.first});
    for (const auto& [stride, count] : pattern.repeats) {
      const std::size_t end = copies.size();
      if (count > (isLong ? mostLongStretches : mostShortStretches) / std::int64_t(end - start))
        return std::nullopt;
      for (std::int64_t shift = stride; shift < stride * count; shift += stride) {
        for (std::size_t index = start; index < end; ++index)
          copies.push_back(
              {{}, {copies[index].first.begin + shift, copies[index].first.end + shift}});
      }
    }
  }
  joinNeighbours(copies);
  std::vector<Stretch> stretches;
  stretches.reserve(copies.size());
  for (const Pattern& copy : copies) stretches.push_back(copy.first);
  return stretches;
}

} // namespace kiln::detail
