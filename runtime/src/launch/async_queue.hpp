// Asynchronous launches: each device has a thread that runs them in order. While more are waiting,
// it only queues the short ones, as a `Batch` would.
#pragma once

#include "launch/launch.hpp"
#include "support/process.hpp"

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>

namespace kiln::detail {

/// How a launch ended, shared by its `Event` and the thread that runs it.
class Outcome {
public:
  /// The launch is done once `rest` is.
  void set(std::exception_ptr error, QueuedWork rest = {}) noexcept;
  [[nodiscard]] bool isDone() const noexcept;
  /// Hands over the error, once. Null if the launch succeeded.
  std::exception_ptr wait() noexcept;

private:
  [[nodiscard]] bool hasFinished() const noexcept;
  /// Whether the launch belongs to a parent process, and so will never finish here.
  [[nodiscard]] bool isInherited() const noexcept { return generation_ != forkGeneration(); }

  unsigned generation_ = forkGeneration();
  std::atomic<bool> isSet_{false};
  std::exception_ptr error_;
  QueuedWork rest_;
  std::mutex mutex_;
  std::condition_variable done_;
};

/// Starts a launch. Every error, even one found at once, goes to the outcome.
std::shared_ptr<Outcome> launchAsync(Kernel& kernel, KernelState& state, const Range& range,
                                     int passes);

/// Blocks until none of the kernel's launches is pending.
void waitForLaunches(KernelState& state) noexcept;

} // namespace kiln::detail
