#include "opencl/grid.hpp"

#include "support/interval_set.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <bit>

namespace kiln::detail {

namespace {

constexpr std::size_t usualGroupSize = 256;
constexpr std::size_t warpSize = 32;
/// A smaller `Local` is taken for a few shared values, and not for a slot for each item.
constexpr std::size_t smallestPerItemLocal = 16;

using Sides = std::array<std::size_t, 3>;

std::size_t largestDivisor(std::size_t size, std::size_t limit) {
  std::size_t divisor = std::min(size, limit);
  while (size % divisor != 0) --divisor;
  return divisor;
}

/// Shrinks the group until every compute unit has work. A CPU driver compiles again for each group
/// shape, so it gets few of them.
std::size_t spreadOverUnits(const ClDevice& device, std::size_t items, std::size_t budget) {
  const bool isCpu = device.kind == DeviceKind::Cpu;
  const std::size_t wantedGroups = std::size_t(device.computeUnits) * (isCpu ? 4 : 1);
  while (budget > (isCpu ? 1 : warpSize) && items / budget < wantedGroups) {
    budget = std::max<std::size_t>(budget / (isCpu ? 16 : 2), 1);
  }
  return budget;
}

Sides pickGroup(const ClDevice& device, const Job& job, const Sides& size, std::size_t budget) {
  const KernelDescriptor& descriptor = *job.translation();
  const auto side = [&](std::size_t dim, std::size_t room) {
    room = std::min(room, device.maxGroupSides[dim]);
    if (descriptor.usesGroups || dim >= descriptor.guardedDims)
      return largestDivisor(size[dim], room);
    return std::min(std::bit_floor(room), std::bit_ceil(size[dim]));
  };
  // A GPU's caches favour a tile over a long row; a CPU's vector loops favour the row.
  Sides group{side(0, device.kind == DeviceKind::Cpu ? budget : std::min(budget, warpSize)), 1, 1};
  group[1] = side(1, budget / group[0]);
  group[2] = side(2, budget / (group[0] * group[1]));
  group[0] = side(0, budget / (group[1] * group[2]));
  return group;
}

} // namespace

Grid planGrid(const ClDevice& device, const Job& job, std::size_t limit,
              std::size_t largestLocalCount) {
  const auto toSides = [](const Triple& values) {
    return Sides{std::size_t(values[0]), std::size_t(values[1]), std::size_t(values[2])};
  };
  Grid grid{cl_uint(job.range().getDims()), toSides(job.size()), toSides(job.givenGroup())};

  if (grid.local[0] == 0) {
    std::size_t budget = std::min(limit, usualGroupSize);
    if (!job.translation()->usesGroups) {
      budget = spreadOverUnits(device, std::size_t(job.range().getItemCount()), budget);
    } else if (largestLocalCount >= smallestPerItemLocal) {
      budget = std::min(budget, largestLocalCount);
    }
    grid.local = pickGroup(device, job, grid.global, budget);
  }

  const Triple group{std::int64_t(grid.local[0]), std::int64_t(grid.local[1]),
                     std::int64_t(grid.local[2])};
  job.checkGroup(group, limit, device.name);
  for (std::size_t dim = 0; dim < 3; ++dim) {
    if (grid.local[dim] > device.maxGroupSides[dim]) {
      throw RangeError(concat("kernel '", job.name(), "': a group of ", job.format(group),
                              " is too large for ", device.name, ", which allows at most ",
                              device.maxGroupSides[dim], " items in dimension ", dim));
    }
    grid.global[dim] = roundUp(grid.global[dim], grid.local[dim]);
  }
  return grid;
}

} // namespace kiln::detail
