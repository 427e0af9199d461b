// Two items meet if `strides * (their distance) + (a multiple of the step)` equals the distance
// between the two forms, give or take their widths. That bounded Diophantine equation is solved by
// search from the longest stride down. In a row-major layout each stride leaves one or two choices.
#include "fuse/independence.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::detail::ir {

namespace {

/// Past this the answer is yes.
constexpr int mostChoices = 64;

/// `stride` times a whole number from `least` to `most`.
struct Unknown {
  std::int64_t stride;
  std::int64_t least;
  std::int64_t most;
  bool isDistance; ///< Between the items, in one dimension.
};

std::int64_t floorDivide(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

// NOLINTNEXTLINE(misc-no-recursion): once for each unknown
bool canSumTo(std::span<const Unknown> unknowns, std::int64_t least, std::int64_t most,
              bool itemsDiffer, int& choices) {
  if (unknowns.empty()) return itemsDiffer && least <= 0 && most >= 0;
  const Unknown& own = unknowns.front();
  std::int64_t restLeast = 0;
  std::int64_t restMost = 0;
  for (const Unknown& other : unknowns.subspan(1)) {
    restLeast += other.stride * other.least;
    restMost += other.stride * other.most;
  }
  const std::int64_t last = std::min(own.most, floorDivide(most - restLeast, own.stride));
  for (std::int64_t count = std::max(own.least, -floorDivide(restMost - least, own.stride));
       count <= last; ++count) {
    ++choices;
    if (choices > mostChoices ||
        canSumTo(unknowns.subspan(1), least - count * own.stride, most - count * own.stride,
                 itemsDiffer || (own.isDistance && count != 0), choices))
      return true;
  }
  return false;
}

} // namespace

bool mayCrossItems(const AccessForm& first, const AccessForm& second, const Box& size) {
  const bool areParallel = first.offsets.isParallelTo(second.offsets);
  const Spread left = areParallel ? first.offsets : first.offsets.flattened(size);
  const Spread right = areParallel ? second.offsets : second.offsets.flattened(size);

  std::array<Unknown, 4> unknowns{};
  std::size_t count = 0;
  const auto add = [&](const Unknown& unknown) {
    std::size_t place = count++;
    for (; place > 0 && unknowns[place - 1].stride < unknown.stride; --place)
      unknowns[place] = unknowns[place - 1];
    unknowns[place] = unknown;
  };
  bool itemsDiffer = false;
  for (std::size_t dim = 0; dim < 3; ++dim) {
    if (left.strides[dim] != 0) {
      add({std::abs(left.strides[dim]), 1 - size[dim], size[dim] - 1, true});
    } else {
      itemsDiffer |= size[dim] > 1;
    }
  }
  if (const std::int64_t step = std::gcd(left.step, right.step); step != 0)
    add({step, -right.span / step, left.span / step, false});

  const std::int64_t distance = right.first - left.first;
  int choices = 0;
  return canSumTo(std::span(unknowns).first(count), distance - first.width + 1,
                  distance + second.width - 1, itemsDiffer, choices);
}

} // namespace kiln::detail::ir
