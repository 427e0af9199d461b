#include "launch/async_queue.hpp"

#include "support/thread.hpp"

#include <deque>
#include <map>
#include <utility>

namespace kiln::detail {

namespace {

/// A caller that is this far ahead waits, which bounds memory and the scheduler's searches.
constexpr std::size_t longestQueue = 256;

std::exception_ptr errorOf(Launch& launch) noexcept {
  try {
    launch.run();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

/// Counts as one of a kernel's pending launches while it lives.
class Pending {
public:
  explicit Pending(KernelState& state) : state_(state) {
    const std::lock_guard lock(state.mutex);
    if (std::exchange(state.pendingGeneration, forkGeneration()) != forkGeneration()) {
      state.pendingLaunches = 0;
    }
    ++state.pendingLaunches;
    state.hasQueuedLaunches.store(true, std::memory_order_relaxed);
  }
  Pending(const Pending&) = delete;
  Pending& operator=(const Pending&) = delete;
  ~Pending() {
    const std::lock_guard lock(state_.mutex);
    --state_.pendingLaunches;
    state_.launchFinished.notify_all();
  }

private:
  KernelState& state_;
};

class DeviceQueue {
public:
  DeviceQueue() {
    startThread("kiln-queue", [this] { serve(); });
  }

  void submit(std::unique_ptr<Launch> launch, KernelState& state,
              std::shared_ptr<Outcome> outcome) {
    // The queue's order must be the scheduler's, or its head could wait for a launch behind it.
    const std::lock_guard submitting(submitMutex_);
    launch->enlist();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return entries_.size() < longestQueue; });
    entries_.push_back({std::make_unique<Pending>(state), std::move(launch), std::move(outcome)});
    changed_.notify_all();
  }

private:
  struct Entry {
    std::unique_ptr<Pending> pending;
    std::unique_ptr<Launch> launch;
    std::shared_ptr<Outcome> outcome;
  };

  [[noreturn]] void serve() {
    while (true) {
      const Entry entry = next();
      // Before the launch is destroyed, so that whatever was waiting for it finds it done.
      entry.outcome->set(errorOf(*entry.launch));
    }
  }

  Entry next() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !entries_.empty(); });
    Entry entry = std::move(entries_.front());
    entries_.pop_front();
    changed_.notify_all();
    return entry;
  }

  std::mutex submitMutex_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Entry> entries_;
};

DeviceQueue& queueOf(const DeviceInfo& device) {
  struct Queues {
    std::mutex mutex;
    std::map<const DeviceInfo*, DeviceQueue> byDevice;
  };
  auto& queues = perProcess<Queues>();
  const std::lock_guard lock(queues.mutex);
  return queues.byDevice[&device];
}

} // namespace

void Outcome::set(std::exception_ptr error) noexcept {
  const std::lock_guard lock(mutex_);
  error_ = std::move(error);
  isDone_.store(true);
  done_.notify_all();
}

bool Outcome::isDone() const noexcept { return isDone_.load() || isInherited(); }

std::exception_ptr Outcome::wait() noexcept {
  if (isInherited()) {
    if (isDone_.load()) return std::exchange(error_, nullptr);
    return std::make_exception_ptr(DeviceError(
        "this launch was still running at fork, and finishes only in the parent process"));
  }
  // Even if it is done: a user's ThreadSanitizer sees this library's locks, but not its atomics.
  std::unique_lock lock(mutex_);
  done_.wait(lock, [this] { return isDone_.load(); });
  return std::exchange(error_, nullptr);
}

std::shared_ptr<Outcome> launchAsync(Kernel& kernel, KernelState& state, const Range& range,
                                     int passes) {
  auto outcome = std::make_shared<Outcome>();
  try {
    auto launch = std::make_unique<Launch>(kernel, state, range, passes, true);
    if (launch->isAsync()) {
      DeviceQueue& queue = queueOf(launch->queueDevice());
      queue.submit(std::move(launch), state, outcome);
    } else {
      launch->enlist();
      outcome->set(errorOf(*launch));
    }
  } catch (...) {
    outcome->set(std::current_exception());
  }
  return outcome;
}

void waitForLaunches(KernelState& state) noexcept {
  if (!state.hasQueuedLaunches.load(std::memory_order_relaxed)) return;
  std::unique_lock lock(state.mutex);
  state.launchFinished.wait(lock, [&] {
    return state.pendingLaunches == 0 || state.pendingGeneration != forkGeneration();
  });
}

} // namespace kiln::detail
