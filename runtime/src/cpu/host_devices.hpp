// The thread pool and the sequential device, which run the host compiler's own code.
#pragma once

#include "plan/job.hpp"
#include "support/device_info.hpp"

#include <kiln/profile.hpp>

namespace kiln::detail {

DeviceInfo& threadPoolDevice();
DeviceInfo& sequentialDevice();

/// Runs every pass. A translated kernel's buffers must already be on the host, and this thread in
/// the job's floating-point mode.
void runOnHost(const DeviceInfo& device, const Job& job, Profile& profile);

/// Runs one item of a kernel without groups on this thread. Gives its exception's text, if any.
std::string whatItemThrows(const Job& job, const Triple& item, int pass);

} // namespace kiln::detail
