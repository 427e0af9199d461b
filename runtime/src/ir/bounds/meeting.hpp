// The dependence test between two accesses of one launch, through arrays that lie in one buffer.
// With n = 100 and k = 7, over the items with x and y from 8 to 99,
//
//   a[y * n + x] = b[y * n + x] - c[y * n + k];       where a, b and c are one matrix
//
// the store never meets the load of c, though each lies among the other's bytes. It meets the load
// of b, but not across x or y: only in the item that makes both.
#pragma once

#include "ir/bounds/bounds.hpp"

namespace kiln::detail::ir {

/// A reach, in the buffer that holds its array.
struct PlacedReach {
  const Reach& reach;
  std::int64_t start; ///< Where its offsets count from.
  std::int64_t size;  ///< Of the access.
};

/// Whether they may have a byte in common. The first is taken to access the whole of each aligned
/// stretch of `grain` bytes that it touches.
bool mayMeet(const PlacedReach& first, const PlacedReach& second, std::int64_t grain = 1);

/// Whether they may have a byte in common at places that differ along one of the axes.
bool mayMeetAcross(const PlacedReach& first, const PlacedReach& second, std::span<const Axis> axes);

} // namespace kiln::detail::ir
