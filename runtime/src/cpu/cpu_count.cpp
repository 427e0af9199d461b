#include "cpu/cpu_count.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <fstream>
#include <sstream>

namespace kiln::detail {

namespace {

/// Reads version 2's "quota period", or version 1's two files. No limit is "max" or -1.
std::optional<int> limitOf(const std::string& directory) {
  long long quota = 0;
  long long period = 0;
  if (!(std::ifstream(directory + "/cpu.max") >> quota >> period)) {
    std::ifstream(directory + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(directory + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<long long>((quota - 1) / period + 1, INT_MAX));
}

int affinityCount() {
  std::array<cpu_set_t, 8> sets{};
  if (sched_getaffinity(getpid(), sizeof sets, sets.data()) == 0) {
    return CPU_COUNT_S(sizeof sets, sets.data());
  }
  return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

} // namespace

std::optional<int> cgroupCpuLimit(const std::string& membership, const std::string& mount) {
  std::optional<int> tightest;
  std::istringstream lines(membership);
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    const bool isUnified = controllers.empty();
    if (!isUnified && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const std::string root = isUnified ? mount : mount + "/cpu";
    // Every ancestor's quota applies too. In a container only the root may be visible.
    while (true) {
      if (const auto limit = limitOf(root + path)) {
        tightest = std::min(*limit, tightest.value_or(INT_MAX));
      }
      const std::size_t slash = path.rfind('/');
      if (slash == std::string::npos) break;
      path.resize(slash);
    }
  }
  return tightest;
}

int usableCpuCount() {
  std::ostringstream membership;
  membership << std::ifstream("/proc/self/cgroup").rdbuf();
  const int quota = cgroupCpuLimit(membership.str(), "/sys/fs/cgroup").value_or(INT_MAX);
  return std::max(1, std::min(affinityCount(), quota));
}

} // namespace kiln::detail
