// Times every OpenCL kernel of this process, Kiln's and hand-written alike, by event profiling.
#pragma once

#include <cstddef>
#include <vector>

namespace kiln::bench {

struct KernelRun {
  /// From the kernel's start on the device to its end.
  double seconds = 0;
  /// Empty if the driver chose.
  std::vector<std::size_t> group;
};

/// Waits for the kernels enqueued since the last call, and returns them in order.
std::vector<KernelRun> takeKernelRuns();

} // namespace kiln::bench
