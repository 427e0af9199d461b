// Runs a launch on the thread pool with the translator's SIMD code.
#pragma once

#include "plan/footprint.hpp"
#include "plan/job.hpp"
#include "support/device_info.hpp"

#include <kiln/profile.hpp>

namespace kiln::detail {

/// Runs every pass, or does nothing and returns false if the host compiler's code should. The
/// kernel's buffers must already be on the host.
bool tryRunInLanes(const DeviceInfo& pool, const Job& job, const Footprint& footprint,
                   Profile& profile);

/// For a kernel in one-dimensional groups: the group that is one block of its best routine, or 0 if
/// a launch would have few lanes or none.
int widthOfLanes(const Footprint& footprint);

} // namespace kiln::detail
