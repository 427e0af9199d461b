#include "launch/async_queue.hpp"

#include "queue/stream.hpp"
#include "support/text.hpp"
#include "support/thread.hpp"

#include <deque>
#include <map>
#include <utility>

namespace kiln::detail {

namespace {

/// A caller that is this far ahead waits, which bounds memory and the scheduler's searches.
constexpr std::size_t longestQueue = 256;

std::exception_ptr errorOf(Launch& launch, Launch::Return when) noexcept {
  try {
    launch.run(when);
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
    hasRoom_.wait(lock, [this] { return entries_.size() < longestQueue; });
    entries_.push_back({std::make_unique<Pending>(state), std::move(launch), std::move(outcome)});
    hasEntries_.notify_one();
  }

private:
  struct Entry {
    std::unique_ptr<Pending> pending;
    std::unique_ptr<Launch> launch;
    std::shared_ptr<Outcome> outcome;
  };

  [[noreturn]] void serve() {
    for (Backlog* unfinished = nullptr;;) {
      if (unfinished != nullptr && isIdle()) std::exchange(unfinished, nullptr)->settle();
      const Entry entry = next(unfinished != nullptr);
      const bool isInBurst = unfinished != nullptr || !isIdle();
      std::exception_ptr error = errorOf(*entry.launch, isInBurst ? Launch::Return::EarlyIfShort
                                                                  : Launch::Return::WhenDone);
      const QueuedWork rest = entry.launch->queuedWork();
      if (rest.backlog != unfinished) {
        if (unfinished != nullptr) unfinished->settle();
        unfinished = rest.backlog;
        if (unfinished != nullptr) finishAtExit(*unfinished);
      }
      // Before the launch is destroyed, so that whatever was waiting for it finds it done.
      // No share of the error stays here: ThreadSanitizer cannot see an exception's reference
      // count.
      entry.outcome->set(std::move(error), rest);
    }
  }

  bool isIdle() {
    const std::lock_guard lock(mutex_);
    return entries_.empty();
  }

  Entry next(bool isQueueing) {
    std::unique_lock lock(mutex_);
    hasEntries_.wait(lock, [this] { return !entries_.empty(); });
    Entry entry = std::move(entries_.front());
    entries_.pop_front();
    // In a burst, waking the caller for every free place would cost more than the launches.
    if (!isQueueing || entries_.size() % (longestQueue / 4) == 0) hasRoom_.notify_all();
    return entry;
  }

  std::mutex submitMutex_;
  std::mutex mutex_;
  std::condition_variable hasEntries_;
  std::condition_variable hasRoom_;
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

void Outcome::set(std::exception_ptr error, QueuedWork rest) noexcept {
  const std::lock_guard lock(mutex_);
  rest_ = rest;
  error_ = std::move(error);
  isSet_.store(true);
  done_.notify_all();
}

bool Outcome::hasFinished() const noexcept {
  return isSet_.load() && (rest_.backlog == nullptr || rest_.backlog->isDone(rest_.mark));
}

bool Outcome::isDone() const noexcept { return hasFinished() || isInherited(); }

std::exception_ptr Outcome::wait() noexcept {
  if (isInherited()) {
    if (hasFinished()) return std::exchange(error_, nullptr);
    return std::make_exception_ptr(DeviceError(
        "this launch was still running at fork, and finishes only in the parent process"));
  }
  // Even if it is done: a user's ThreadSanitizer sees this library's locks, but not its atomics.
  std::unique_lock lock(mutex_);
  done_.wait(lock, [this] { return isSet_.load(); });
  if (rest_.backlog != nullptr) {
    rest_.backlog->settle(rest_.mark);
    if (const std::string cause = rest_.backlog->causeOfLoss(rest_.mark, rest_.mark);
        !cause.empty())
      return std::make_exception_ptr(
          DeviceError(concat("an asynchronous launch was lost: ", cause)));
  }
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
      outcome->set(errorOf(*launch, Launch::Return::WhenDone));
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
