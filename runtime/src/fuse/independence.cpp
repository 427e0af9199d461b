// Two items meet if `strides * (their distance) + (a multiple of the step)` equals the distance
// between the two forms, give or take their widths.
#include "fuse/independence.hpp"

#include "ir/bounds/diophantine.hpp"

#include <numeric>

namespace kiln::detail::ir {

bool mayCrossItems(const AccessForm& first, const AccessForm& second, const Box& size) {
  const bool areParallel = first.offsets.isParallelTo(second.offsets);
  const Spread left = areParallel ? first.offsets : first.offsets.flattened(size);
  const Spread right = areParallel ? second.offsets : second.offsets.flattened(size);

  std::array<Unknown, 4> unknowns{};
  std::size_t count = 0;
  const auto add = [&](const Unknown& unknown) { unknowns[count++] = unknown; };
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
  return maySumTo(std::span(unknowns).first(count), distance - first.width + 1,
                  distance + second.width - 1, !itemsDiffer);
}

} // namespace kiln::detail::ir
