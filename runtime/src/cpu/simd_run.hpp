// Runs a launch on the thread pool with the translator's SIMD code.
#pragma once

#include "cpu/lane_launch.hpp"
#include "plan/layout.hpp"
#include "support/device_info.hpp"

#include <kiln/profile.hpp>

#include <functional>

namespace kiln::detail {

/// Whether the kernel has SIMD code that this process may run, or is an algorithm's and needs none.
bool isBuiltForPool(const KernelDescriptor& descriptor);
/// Whether `KILN_CHECK=1` finds indices to check in the kernel.
bool isChecked(const KernelDescriptor& descriptor);

enum class SimdUse : std::uint8_t { WhereFaster, WherePossible };

/// Is offered a pass that could run later, and says whether it has taken it.
using LaneHolder = std::function<bool(const Layout& layout, int pass, const LaneLaunch& launch)>;

/// Runs every pass and gives null, or does nothing and says why the host compiler's code should.
/// The kernel's buffers must already be on the host. `hold` may be empty.
const char* tryRunInLanes(const DeviceInfo& device, const Job& job, const Footprint& footprint,
                          SimdUse use, Profile& profile, const LaneHolder& hold);
/// Why SIMD code cannot run this launch, however small it is; or null.
const char* obstacleToLanes(const DeviceInfo& device, const Job& job, const Footprint& footprint);

/// For a kernel in one-dimensional groups: the group that is one block of its best routine, or 0 if
/// a launch would have few lanes or none.
int widthOfLanes(const Footprint& footprint);

} // namespace kiln::detail
