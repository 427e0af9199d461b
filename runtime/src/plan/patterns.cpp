#include "plan/patterns.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// Beyond a few stretches, each must have this many bytes to repay the work of listing or moving
/// it.
constexpr std::int64_t bytesPerStretch = 128;
constexpr std::int64_t fewStretches = 16;
constexpr std::int64_t mostStretches = 1 << 20;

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
  // Short ones may yet fill the gaps of others, as the edges of a stencil do.
  ir::WideInt count = 0;
  ir::WideInt bytes = 0;
  for (const Pattern& pattern : patterns) {
    ir::WideInt copies = 1;
    for (const ir::Reach::Repeat& repeat : pattern.repeats)
      copies = std::min<ir::WideInt>(copies * repeat.count, INT32_MAX);
    count += copies;
    bytes += copies * (pattern.first.end - pattern.first.begin);
  }
  if (count > std::min<ir::WideInt>(fewStretches + bytes / bytesPerStretch, mostStretches))
    return std::nullopt;

  std::vector<Stretch> stretches;
  stretches.reserve(std::size_t(count));
  for (const Pattern& pattern : patterns) {
    const std::size_t start = stretches.size();
    stretches.push_back(pattern.first);
    for (const auto& [stride, times] : pattern.repeats) {
      const std::size_t end = stretches.size();
      for (std::int64_t shift = stride; shift < stride * times; shift += stride) {
        for (std::size_t index = start; index < end; ++index)
          stretches.push_back({stretches[index].begin + shift, stretches[index].end + shift});
      }
    }
  }
  std::ranges::sort(stretches);
  std::vector<Stretch> joined;
  for (const Stretch stretch : stretches) {
    if (joined.empty() || stretch.begin > joined.back().end) joined.push_back(stretch);
    joined.back().include(stretch);
  }
  return joined;
}

} // namespace kiln::detail
