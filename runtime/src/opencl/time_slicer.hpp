// A GPU that drives a display is reset if one launch runs for seconds. There a long launch goes in
// parts of whole groups, through OpenCL's global offset. Each part is waited for and timed, and the
// next is sized to take a tenth of a second. Once a whole launch has proved that short, later ones
// of its size go at once.
#pragma once

#include "opencl/grid.hpp"

#include <map>

namespace kiln::detail {

/// There is one for each program. It needs that program's `argumentMutex`.
class TimeSlicer {
public:
  /// OpenCL counts groups from each part's first.
  static constexpr const char* preamble =
      "#define get_group_id(dim) (get_group_id(dim) + get_global_offset(dim) / "
      "get_local_size(dim))\n";

  explicit TimeSlicer(const DeviceInfo& device);

  /// Launches are taken to cost alike if they have the same `kind`. Sets `hasStarted` once the
  /// driver has taken any part.
  void enqueue(cl_command_queue queue, cl_kernel kernel, int dims, const Slice& whole,
               std::uint64_t kind, bool& hasStarted);

private:
  double firstThreads_;
  /// By kind: how many threads a part may have.
  std::map<std::uint64_t, double> threads_;
};

} // namespace kiln::detail
