// For `KILN_DEVICE=fastest`: which device finishes a kernel's launches of one size soonest.
#pragma once

#include "plan/job.hpp"
#include "support/device_info.hpp"

#include <kiln/profile.hpp>

#include <mutex>
#include <span>
#include <vector>

namespace kiln::detail {

/// Each device gets a few real launches, and then the fastest gets the rest. Any thread may call
/// it.
class DeviceRace {
public:
  /// `devices` are in order of preference. `recordKey` names the result in the disk cache.
  DeviceRace(std::span<DeviceInfo* const> devices, std::string name, std::string recordKey);

  /// The job must have been translated, and not be empty.
  static DeviceRace& of(const Job& job, std::span<DeviceInfo* const> devices);

  DeviceInfo& next();
  /// For a launch that `next` sent to `asked`, with `seconds` for all of it. Says whether devices
  /// are still being tried.
  bool record(const DeviceInfo& asked, const Profile& profile, double seconds, std::int64_t items);

private:
  struct Runner {
    DeviceInfo* device;
    /// Of its latest launches, without builds.
    std::vector<double> times = {};
    /// It is not worth a trial.
    bool isOutclassed = false;
    /// After a failure, which may pass: the launches that it sits out, and how many are left.
    std::size_t restLength = 0;
    std::size_t restLeft = 0;

    [[nodiscard]] bool isOut() const { return isOutclassed || restLeft != 0; }
    [[nodiscard]] double seconds() const;
  };

  Runner* untried();
  Runner& fastest();
  void announce();

  std::mutex mutex_;
  std::vector<Runner> runners_;
  std::string name_;
  std::string recordKey_;
  const DeviceInfo* announced_ = nullptr;
};

} // namespace kiln::detail
