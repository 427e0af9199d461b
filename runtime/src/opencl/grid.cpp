#include "opencl/grid.hpp"

#include "support/interval.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <bit>

namespace kiln::detail {

namespace {

constexpr std::size_t usualGroupSize = 256;
/// What the host devices allow, and so what programs may have come to name.
constexpr std::size_t portableGroupSize = 1024;
/// A smaller `Local` is taken for a few shared values, and not for a slot for each item.
constexpr std::size_t smallestPerItemLocal = 16;

constexpr std::size_t longestSlice = std::size_t{1} << 30;

/// Shrinks the group until every compute unit has work. A CPU driver compiles again for each group
/// shape, so it gets few of them.
std::size_t spreadOverUnits(const ClDevice& device, std::size_t items, std::size_t budget) {
  const bool isCpu = device.kind == DeviceKind::Cpu;
  const std::size_t wantedGroups = std::size_t(device.computeUnits) * (isCpu ? 4 : 1);
  while (budget > (isCpu ? 1 : device.traits.warpWidth) && items / budget < wantedGroups) {
    budget = std::max<std::size_t>(budget / (isCpu ? 16 : 2), 1);
  }
  return budget;
}

Sides pickGroup(const ClDevice& device, const KernelDescriptor& descriptor, const Sides& size,
                std::size_t budget) {
  if (!descriptor.usesGroups) budget = spreadOverUnits(device, size[0] * size[1] * size[2], budget);
  const auto side = [&](std::size_t dim, std::size_t room) {
    room = std::min(room, device.traits.maxGroupSides[dim]);
    if (descriptor.usesGroups || dim >= descriptor.guardedDims)
      return largestDivisor(size[dim], room);
    return std::min(std::bit_floor(room), std::bit_ceil(size[dim]));
  };
  // A GPU's caches favour a tile over a long row; a CPU's vector loops favour the row.
  Sides group{
      side(0, device.kind == DeviceKind::Cpu ? budget : std::min(budget, device.traits.warpWidth)),
      1, 1};
  group[1] = side(1, budget / group[0]);
  group[2] = side(2, budget / (group[0] * group[1]));
  group[0] = side(0, budget / (group[1] * group[2]));
  return group;
}

bool fits(const ClDevice& device, const Sides& group, std::size_t limit) {
  return group[0] * group[1] * group[2] <= limit &&
         std::ranges::equal(group, device.traits.maxGroupSides, std::less_equal());
}

} // namespace

Grid::Grid(const Sides& size, const Sides& local, std::size_t sliceLimit)
    : size_(size), local_(local), counts_{1, 1, 1} {
  for (std::size_t dim = 0; dim < 3; ++dim) {
    if (size[dim] <= sliceLimit) continue;
    step_[dim] = sliceLimit / local[dim] * local[dim];
    const std::size_t leftOver = size[dim] % local[dim];
    counts_[dim] = (size[dim] - leftOver + step_[dim] - 1) / step_[dim] + (leftOver != 0 ? 1 : 0);
  }
}

Slice Grid::slice(std::size_t index) const noexcept {
  Slice part{{}, size_, local_};
  for (std::size_t dim = 0; dim < 3; ++dim) {
    if (step_[dim] == 0) {
      part.global[dim] = roundUp(size_[dim], local_[dim]);
      continue;
    }
    // The kernel's guard knows only the whole range, so what does not fill a group goes by itself.
    const std::size_t inGroups = size_[dim] - size_[dim] % local_[dim];
    part.start[dim] = std::min(index % counts_[dim] * step_[dim], inGroups);
    part.global[dim] = std::min(step_[dim], inGroups - part.start[dim]);
    if (part.start[dim] == inGroups) part.local[dim] = part.global[dim] = size_[dim] - inGroups;
    index /= counts_[dim];
  }
  return part;
}

std::size_t largestDivisor(std::size_t size, std::size_t limit) {
  std::size_t divisor = std::min(size, limit);
  while (size % divisor != 0) --divisor;
  return divisor;
}

std::size_t groupBudget(std::size_t limit, std::size_t largestLocalCount) {
  const std::size_t budget = std::min(limit, usualGroupSize);
  return largestLocalCount >= smallestPerItemLocal ? std::min(budget, largestLocalCount) : budget;
}

Grid pickGrid(const ClDevice& device, const KernelDescriptor& descriptor, const Sides& size,
              std::size_t limit) {
  return {size, pickGroup(device, descriptor, size, groupBudget(limit, 0)), longestSlice};
}

Grid planGrid(const ClDevice& device, const Job& job, std::size_t limit,
              std::size_t largestLocalCount) {
  const Sides size = toSides(job.size());
  Sides local = toSides(job.givenGroup());
  const bool usesGroups = job.translation()->usesGroups;

  // A kernel that cannot tell what its group is need not have one that does not fit.
  const bool isReplaced =
      !usesGroups && !fits(device, local, limit) &&
      std::size_t(job.givenGroupSize()) <= std::max(portableGroupSize, device.maxGroupSize);
  if (local[0] == 0 || isReplaced) {
    local = pickGroup(device, *job.translation(), size,
                      groupBudget(limit, usesGroups ? largestLocalCount : 0));
  }

  const Triple group{std::int64_t(local[0]), std::int64_t(local[1]), std::int64_t(local[2])};
  job.checkGroup(group, limit, device.name);
  for (std::size_t dim = 0; dim < 3; ++dim) {
    if (local[dim] > device.traits.maxGroupSides[dim]) {
      throw RangeError(concat("kernel '", job.name(), "': a group of ", job.format(group),
                              " is too large for ", device.name, ", which allows at most ",
                              device.traits.maxGroupSides[dim], " items in dimension ", dim));
    }
    if (usesGroups && ((dim == 0 ? size[0] / local[0] : size[dim]) > INT32_MAX ||
                       size[dim] > device.traits.maxGlobalSide)) {
      throw DeviceError(
          concat("the range is too long in dimension ", dim, " for a kernel that uses groups"));
    }
  }
  return {size, local, usesGroups ? SIZE_MAX : longestSlice};
}

} // namespace kiln::detail
