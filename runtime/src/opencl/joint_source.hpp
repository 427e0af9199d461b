// Several kernels' plain variants as one program. Each keeps its text, and macros round it give the
// names that it defines a prefix of their own:
//
//   #define scale kiln_k1_scale
//   __kernel void scale(...) { ... }
//   #undef scale
#pragma once

#include "opencl/cl_device.hpp"

#include <kiln/detail/descriptor.hpp>

namespace kiln::detail {

struct JointSource {
  std::string text;
  /// By kernel.
  std::vector<std::string> entries;
};

bool canBeJoined(const ClDevice& device, const KernelDescriptor& kernel);

/// They must be of one unit, and so need the same options.
JointSource joinSources(std::span<const KernelDescriptor* const> kernels);

} // namespace kiln::detail
