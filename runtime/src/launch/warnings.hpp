// The warnings for a launch that does not run as its caller may expect. A loop would repeat them,
// so each is printed only once for what its comment names.
#pragma once

#include "plan/job.hpp"
#include "support/device_info.hpp"

#include <string>

namespace kiln::detail {

/// For the process. `passedOver` is the device that the thread pool was put ahead of.
void warnOfNoTranslation(const Job& job, const DeviceInfo& passedOver);
/// Likewise.
void warnOfPoolForRounding(const Job& job, const DeviceInfo& passedOver);
/// For each device.
void warnOfIgnoredRounding(const Job& job, const DeviceInfo& device);
/// For each kernel. `obstacle` says why it runs the host compiler's code.
void warnOfNoChecks(const Job& job, const char* obstacle);
/// For each descriptor and device that failed.
void warnOfFallback(const KernelDescriptor* descriptor, const DeviceInfo& failed,
                    const std::string& reason, const DeviceInfo& next);

} // namespace kiln::detail
