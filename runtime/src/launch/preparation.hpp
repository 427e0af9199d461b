// Building a kernel's programs ahead of any launch.
#pragma once

#include "launch/kernel_state.hpp"

namespace kiln::detail {

enum class Preparation : std::uint8_t { PlainOnly, WithMerging };

/// Builds the kernel's program on the first of its devices that can run it, and returns the largest
/// group that it can have there.
std::size_t prepare(Kernel& kernel, const KernelDescriptor* descriptor, const KernelState& state,
                    Preparation preparation);

} // namespace kiln::detail
