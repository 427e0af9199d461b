#include "kiln_runner.hpp"

#include "common/sizes.hpp"

#include <omp.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace kiln::bench {
namespace {

Range rangeOf(const Problem& problem) {
  const std::vector<int>& sides = problem.range;
  if (const int side = problem.groupSide; side != 0)
    return Range::create2D(sides[0], sides[1], side, side);
  if (sides.size() == 1) return Range::create(sides[0]);
  if (sides.size() == 2) return Range::create2D(sides[0], sides[1]);
  return Range::create3D(sides[0], sides[1], sides[2]);
}

} // namespace

void KilnRunner::reset() {
  for (const ResultBuffer& result : results_) result.reset();
  // OpenMP's threads would otherwise spin beside Kiln's.
  omp_pause_resource_all(omp_pause_soft);
}

std::span<const std::byte> KilnRunner::read(std::size_t result) {
  if (const Profile last = profile(); last.device != getDefaultDevice()) {
    throw std::runtime_error("Kiln ran on " + last.device.getName() + ": " + last.fallbackReason);
  }
  return results_[result].read();
}

std::string KilnRunner::arrangement() const {
  const Profile last = profile();
  if (last.device.isOpenCL())
    return describe(std::span(last.mergedItems).first(problem_.range.size())) +
           (last.isStaged ? ",staged" : "");
  return last.instructionSet.empty() ? "host" : std::string(last.instructionSet);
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

void KilnRunner::launchAndWait() { kernel_->execute(rangeOf(problem_)); }

} // namespace kiln::bench
