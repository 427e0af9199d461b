// An algorithm has two kernels, its *shapes*. In the one for CPUs each item takes a long chunk of
// the data by itself. In the one for GPUs each group takes a tile at a time, through local memory.
//
// A user's function is the last template argument of a kernel, or of its last argument, and so on.
// The translator looks there for a name to use in messages.
#pragma once

#include <kiln/detail/algorithm_plan.hpp>
#include <kiln/function_kernel.hpp>

#include <cstddef>

namespace kiln::detail {

/// Every OpenCL device has this much local memory.
inline constexpr std::size_t leastLocalBytes = std::size_t{32} << 10;

struct ShapePlan {
  /// Chunks, or groups.
  int parts;
  int passes = 1;
};

/// Runs the shape that suits the strategy and the device, which may be null. Each shape is made
/// from the job, and has a `plan(job, device)` that divides the work and allocates its scratch.
template <class InChunks, class InGroups, class Job>
void runShape(Strategy strategy, const Device* device, Job& job) {
  auto inChunks = kiln::makeKernel(InChunks{job});
  if (device != nullptr) inChunks.setDevice(*device);
  const Device first = inChunks.getDevice();
  if (job.count == 0) return;

  if constexpr (InGroups::localBytes < leastLocalBytes) {
    if (usesGroups(strategy, first)) {
      auto inGroups = kiln::makeKernel(InGroups{job});
      if (device != nullptr) inGroups.setDevice(*device);
      if (inGroups.getMaxGroupSize() >= algorithmGroupSize) {
        const ShapePlan plan = InGroups::plan(job, first);
        inGroups.execute(Range::create(plan.parts * algorithmGroupSize, algorithmGroupSize),
                         plan.passes);
        return;
      }
    }
  }
  const ShapePlan plan = InChunks::plan(job, first);
  inChunks.execute(Range::create(plan.parts, 1), plan.passes);
}

/// The fewest elements in a chunk. On a CPU, a smaller one is not worth waking a thread for.
inline int smallestChunk(Device device) noexcept {
  return usesGroups(Strategy::SuitDevice, device) ? 128 : 16384;
}

/// `std::min`, without the cost of parsing <algorithm>.
template <class T>
constexpr T lesserOf(T a, T b) {
  return b < a ? b : a;
}

/// How many tiles hold `count` elements.
constexpr std::int64_t tilesFor(std::int64_t count, std::int64_t tileSize) {
  return (count + tileSize - 1) / tileSize;
}

/// Visits this item's places among a tile's first `count`, so that neighbouring items have
/// neighbouring elements. A whole tile needs no tests, so all of an item's loads are in flight at
/// once.
template <int Stretch, class Visit>
inline void forOwnElements(int count, const Visit& visit) {
  if (count == Stretch * algorithmGroupSize) {
    for (int step = 0; step < Stretch; ++step) visit(getLocalId() + step * algorithmGroupSize);
  } else {
    for (int i = getLocalId(); i < count; i += algorithmGroupSize) visit(i);
  }
}

} // namespace kiln::detail
