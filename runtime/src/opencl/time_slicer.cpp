#include "opencl/time_slicer.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// Watchdogs allow two seconds or more. The margin is for parts that are slower than the last.
constexpr double secondsForPart = 0.1;
constexpr double fastestGrowth = 4;
constexpr std::size_t mostKinds = 256;

} // namespace

/// So many threads run side by side, and take hardly longer than one.
TimeSlicer::TimeSlicer(const DeviceInfo& device) : firstThreads_(256.0 * device.computeUnits) {}

void TimeSlicer::enqueue(cl_command_queue queue, cl_kernel kernel, int dims, const Slice& whole,
                         std::uint64_t kind, bool& hasStarted) {
  Sides groups{};
  std::ranges::transform(whole.global, whole.local, groups.begin(), std::divides());
  const auto dim = std::size_t(std::ranges::max_element(groups) - groups.begin());
  const double total = double(whole.global[0]) * double(whole.global[1]) * double(whole.global[2]);
  const double threadsInLayer = total / double(groups[dim]);
  if (threads_.size() == mostKinds) threads_.clear();
  double& known = threads_.try_emplace(kind, firstThreads_).first->second;
  double allowed = known;
  const bool isTimed = total > allowed && groups[dim] > 1;

  double spent = 0;
  double slowest = 0; // Seconds for each thread, in the parts that were long enough to tell.
  Sides offset{};
  Sides global = whole.global;
  for (std::size_t left = groups[dim]; left != 0; offset[dim] += global[dim]) {
    const auto layers =
        isTimed ? std::size_t(std::clamp(allowed / threadsInLayer, 1.0, double(left))) : left;
    global[dim] = layers * whole.local[dim];
    left -= layers;
    const auto start = steadyNow();
    cl_event event = nullptr;
    KILN_CL(clEnqueueNDRangeKernel, queue, kernel, cl_uint(dims), offset.data(), global.data(),
            whole.local.data(), 0, nullptr, isTimed ? &event : nullptr);
    hasStarted = true;
    if (!isTimed) return;
    const ClEvent part(event);
    KILN_CL(clWaitForEvents, 1, &event);
    const double seconds = std::chrono::duration<double>(steadyNow() - start).count();
    const double ran = double(layers) * threadsInLayer;
    // What is left at the end may be too little to say more than that it was not too much.
    const double scaled = ran * std::min(secondsForPart / seconds, fastestGrowth);
    allowed = std::max({scaled, firstThreads_, seconds < secondsForPart ? allowed : 0});
    spent += seconds;
    if (seconds * fastestGrowth > secondsForPart) slowest = std::max(slowest, seconds / ran);
  }
  // The next launch starts with its first items, which may cost far more than these last ones.
  if (spent < secondsForPart) {
    known = total * std::min(secondsForPart / spent, fastestGrowth);
  } else {
    known = std::max(secondsForPart / std::max(slowest, spent / total), firstThreads_);
  }
}

} // namespace kiln::detail
