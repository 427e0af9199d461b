#include "ir/bounds/diophantine.hpp"

#include <algorithm>

namespace kiln::detail::ir {

namespace {

/// Past this the answer is yes.
constexpr int mostChoices = 64;

std::int64_t quotientBelow(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

// NOLINTNEXTLINE(misc-no-recursion): once for each unknown
bool searchSums(std::span<const Unknown> unknowns, std::int64_t least, std::int64_t most,
                bool needsDistance, int& choices) {
  if (unknowns.empty()) return !needsDistance && least <= 0 && most >= 0;
  const Unknown& own = unknowns.front();
  std::int64_t restLeast = 0;
  std::int64_t restMost = 0;
  for (const Unknown& other : unknowns.subspan(1)) {
    restLeast += other.stride * other.least;
    restMost += other.stride * other.most;
  }
  const std::int64_t last = std::min(own.most, quotientBelow(most - restLeast, own.stride));
  for (std::int64_t count = std::max(own.least, -quotientBelow(restMost - least, own.stride));
       count <= last; ++count) {
    ++choices;
    if (choices > mostChoices ||
        searchSums(unknowns.subspan(1), least - count * own.stride, most - count * own.stride,
                   needsDistance && !(own.isDistance && count != 0), choices))
      return true;
  }
  return false;
}

} // namespace

bool maySumTo(std::span<Unknown> unknowns, std::int64_t least, std::int64_t most,
              bool needsDistance) {
  std::ranges::sort(unknowns, std::greater(), &Unknown::stride);
  int choices = 0;
  return searchSums(unknowns, least, most, needsDistance, choices);
}

} // namespace kiln::detail::ir
