#pragma once

#include <optional>
#include <string>

namespace kiln::detail {

/// The processors' worth of time that the control groups allow, rounded up. `membership` is the
/// text of /proc/self/cgroup, and `mount` is where the hierarchies are.
std::optional<int> cgroupCpuLimit(const std::string& membership, const std::string& mount);

/// The processors that this process can keep busy, given its affinity and its quota.
int usableCpuCount();

} // namespace kiln::detail
