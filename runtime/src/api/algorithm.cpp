#include <kiln/detail/algorithm_plan.hpp>
#include <kiln/group.hpp>

#include "cpu/simd_run.hpp"
#include "launch/scheduler.hpp"
#include "plan/footprint.hpp"
#include "plan/lookup.hpp"
#include "support/text.hpp"

#include <kiln/error.hpp>

#include <algorithm>

namespace kiln::detail {

int countParts(Device device, std::int64_t count, std::int64_t smallest) noexcept {
  // A GPU's unit holds eight groups at once. A CPU's threads that finish early find more to do.
  const int forEachUnit = usesGroups(Strategy::SuitDevice, device) ? 8
                          : device.getComputeUnits() > 1           ? 16
                                                                   : 1;
  return static_cast<int>(
      std::clamp<std::int64_t>(count / smallest, 1, forEachUnit * device.getComputeUnits()));
}

int lanesOf(Kernel& kernel) {
  const Binding binding = KernelAccess::binding(kernel);
  const KernelDescriptor* descriptor = findDescriptor(binding);
  if (descriptor == nullptr || descriptor->isHostOnly) return 0;
  Ticket::awaitUnknownLaunches();
  return widthOfLanes({*descriptor, binding.object});
}

void checkReduceRange(const Range& range, const IdParameters& parameters) {
  if (parameters.count != 0 && parameters.count < range.getDims()) {
    throw RangeError(concat("reduce: the map takes ", parameters.count,
                            parameters.count == 1 ? " id" : " ids", ", but the range has ",
                            range.getDims(), " dimensions"));
  }
  for (int dim = 0; dim < 3 && range.getItemCount() != 0; ++dim) {
    const IdBounds bounds = parameters.bounds[dim];
    const std::int64_t first = range.getOffset(dim);
    for (const std::int64_t id : {first, first + (range.getGlobalSize(dim) - 1)}) {
      if (id >= bounds.smallest && id <= bounds.largest) continue;
      throw RangeError(concat("reduce: the id ", id, " in dimension ", dim,
                              " does not fit the map's index type; give the map a parameter of a "
                              "wider one, such as std::int64_t"));
    }
  }
}

Range rangeLike(const Range& model, int count, int groupSize) {
  switch (model.getDims()) {
  case 1: return Range::create(count, groupSize);
  case 2: return Range::create2D(count, 1, groupSize, 1);
  default: return Range::create3D(count, 1, 1, groupSize, 1, 1);
  }
}

void finishReduction(void (*work)(void*), void* context) {
  try {
    work(context);
  } catch (const std::exception& error) {
    throw KernelError(concat("reduce: the operation failed: ", error.what()));
  } catch (...) {
    throw KernelError("reduce: the operation threw an exception");
  }
}

void checkScanSizes(std::size_t inCount, std::size_t outCount) {
  if (outCount >= inCount) return;
  throw RangeError(concat("a scan of ", inCount, " elements does not fit an output of ", outCount));
}

void checkScanOverlap(std::span<const std::byte> in, std::span<const std::byte> out) {
  if (in.data() == out.data() && in.size() == out.size()) return;
  checkApart(in, out,
             "a scan's output overlaps its input; they must be the same elements, or apart");
}

void checkSortSizes(std::size_t keyCount, std::size_t valueCount) {
  if (keyCount == valueCount) return;
  throw RangeError(concat("sortByKey: there are ", keyCount, " keys, but ", valueCount, " values"));
}

void checkCopySizes(std::size_t keptCount, std::size_t outCount) {
  if (outCount >= keptCount) return;
  throw RangeError(concat("copyIf: ", keptCount, " elements do not fit an output of ", outCount));
}

void checkApart(std::span<const std::byte> a, std::span<const std::byte> b, const char* message) {
  const std::uintptr_t first = std::max(addressOf(a.data()), addressOf(b.data()));
  if (first < std::min(addressOf(a.data()) + a.size(), addressOf(b.data()) + b.size()))
    throw RangeError(message);
}

void throwNoSuchItem(int localId, int groupSize) {
  throw RangeError(
      concat("groupBroadcast: there is no item ", localId, " in a group of ", groupSize));
}

} // namespace kiln::detail
