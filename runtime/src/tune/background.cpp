#include "tune/background.hpp"

#include "cpu/thread_pool.hpp"
#include "support/managed_heap.hpp"
#include "support/process.hpp"
#include "support/thread.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <mutex>
#include <system_error>

namespace kiln::detail {

namespace {

/// Its threads last only while there is work.
class Builders {
public:
  bool add(std::function<void()> build, Urgency urgency) {
    const std::lock_guard lock(mutex_);
    if (threads_ < mostThreads()) {
      try {
        startThread("kiln-builder", [this] { serve(); });
        ++threads_;
      } catch (const std::system_error&) {
        if (threads_ == 0) return false;
      }
    }
    waiting_.insert(urgency == Urgency::First ? waiting_.begin() : waiting_.end(),
                    std::move(build));
    return true;
  }

  bool isBusy() {
    const std::lock_guard lock(mutex_);
    return threads_ != 0;
  }

private:
  /// An exit waits for every build that has begun, which a short run would notice.
  [[nodiscard]] int mostThreads() const {
    constexpr std::chrono::seconds shortRun{5};
    return steadyNow() - start_ < shortRun ? 1 : std::clamp(ThreadPool::size() / 4, 1, 4);
  }

  void serve() {
    while (const std::function<void()> build = take()) {
      const ExitDelay delay;
      if (isExiting()) continue;
      build();
    }
  }

  std::function<void()> take() {
    const std::lock_guard lock(mutex_);
    if (waiting_.empty()) {
      --threads_;
      return nullptr;
    }
    std::function<void()> build = std::move(waiting_.front());
    waiting_.pop_front();
    return build;
  }

  std::mutex mutex_;
  std::deque<std::function<void()>> waiting_;
  int threads_ = 0;
  std::chrono::steady_clock::time_point start_ = steadyNow();
};

} // namespace

bool buildInBackground(std::function<void()> build, Urgency urgency) {
  return perProcess<Builders>().add(std::move(build), urgency);
}

bool isBuildingInBackground() { return perProcess<Builders>().isBusy(); }

} // namespace kiln::detail
