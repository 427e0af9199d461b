#include "kiln_runner.hpp"

#include "common/kernel_clock.hpp"
#include "common/sizes.hpp"

#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <stdexcept>

namespace kiln::bench {
namespace {

Range rangeOf(const std::vector<int>& sides) {
  if (sides.size() == 1) return Range::create(sides[0]);
  if (sides.size() == 2) return Range::create2D(sides[0], sides[1]);
  return Range::create3D(sides[0], sides[1], sides[2]);
}

} // namespace

void KilnRunner::reset() {
  for (const ResultBuffer& result : results_) result.reset();
}

Seconds KilnRunner::launch(int count) {
  // OpenMP's threads would otherwise spin beside the pool's.
  if (getDefaultDevice() == Device::threadPool()) omp_pause_resource_all(omp_pause_soft);
  Seconds seconds(count);
  std::ranges::generate(seconds, [this] { return launchOnce(); });
  return seconds;
}

std::span<const std::byte> KilnRunner::read(std::size_t result) { return results_[result].read(); }

std::string KilnRunner::arrangement() const {
  const std::array merged = profile().mergedItems;
  return "merged=" + describe(std::span(merged).first(problem_.range.size())) +
         (group_.empty() ? "" : " group=" + describe(group_)) +
         (profile().instructionSet.empty() ? "" : " simd=" + std::string(profile().instructionSet));
}

/// On all cores, since touching new pages is most of the cost.
void KilnRunner::copyInput(const Input& input, std::span<std::byte> to) {
  constexpr std::size_t part = std::size_t{2} << 20;
  const auto* const from = static_cast<const std::byte*>(input.data.get());
#pragma omp parallel for
  for (std::size_t at = 0; at < to.size(); at += part) {
    std::memcpy(&to[at], from + at, std::min(part, to.size() - at));
  }
}

double KilnRunner::launchOnce() {
  takeKernelRuns(); // Filling a buffer may have run one.
  const Profile last = kernel_->execute(rangeOf(problem_.range)).getProfile();
  if (last.device != getDefaultDevice()) {
    throw std::runtime_error("Kiln ran on " + last.device.getName() + ": " + last.fallbackReason);
  }
  if (!last.device.isOpenCL()) return std::chrono::duration<double>(last.kernelTime).count();

  const std::vector<KernelRun> runs = takeKernelRuns();
  if (runs.size() != 1) {
    throw std::runtime_error("a launch enqueued " + std::to_string(runs.size()) + " kernels");
  }
  group_ = runs[0].group;
  return runs[0].seconds;
}

} // namespace kiln::bench
