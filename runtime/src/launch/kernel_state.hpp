#pragma once

#include "memory/residency.hpp"
#include "plan/job.hpp"
#include "support/device_info.hpp"

#include <condition_variable>
#include <mutex>
#include <optional>

namespace kiln::detail {

/// The runtime's part of a `Kernel`. It is kept outside the object, whose bytes may be copied to a
/// device while other threads use this.
struct KernelState {
  DeviceInfo* device = nullptr; ///< As `setDevice` named it.
  bool isExplicit = false;
  Progress progress;
  /// Until it has, there is nothing to wait for, and destroying a kernel needs no lock.
  std::atomic<bool> hasQueuedLaunches{false};

  /// Guards the members up to the next mutex, which asynchronous launches change.
  std::mutex mutex;
  std::condition_variable launchFinished;
  std::size_t pendingLaunches = 0;
  /// The process in which those are running; a forked child never sees them finish.
  unsigned pendingGeneration = 0;
  std::optional<Profile> profile;
  /// Set while the profile is that of a launch that nobody has waited for. A launch that is held on
  /// the pool has no backlog.
  struct Queued {
    QueuedWork work;
    bool isLastMark; ///< Or else it comes before the launch's own.
    std::chrono::steady_clock::time_point start;
  };
  std::optional<Queued> queued;
  /// The most items with which a launch is known to be short on an OpenCL device.
  std::int64_t shortItems = 0;

  /// Held for the whole of a launch in explicit mode.
  std::mutex residencyMutex;
  Residency residency;

  /// Waits for a launch that was queued, and completes its profile. Throws `LostWork`.
  void awaitQueued();
};

} // namespace kiln::detail
