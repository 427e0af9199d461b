// The shape in which a range goes to an OpenCL device.
#pragma once

#include "opencl/cl_device.hpp"
#include "plan/job.hpp"

#include <array>

namespace kiln::detail {

struct Grid {
  cl_uint dims;
  std::array<std::size_t, 3> global; ///< The range's size, rounded up where the kernel guards it.
  std::array<std::size_t, 3> local;
};

/// Takes the range's own group, or picks one. `limit` is the built kernel's largest group, and
/// `largestLocalCount` the elements in its largest `Local`.
Grid planGrid(const ClDevice& device, const Job& job, std::size_t limit,
              std::size_t largestLocalCount);

} // namespace kiln::detail
