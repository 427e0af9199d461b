#include "tune/background.hpp"

#include "cpu/thread_pool.hpp"
#include "support/process.hpp"
#include "support/thread.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <system_error>

namespace kiln::detail {

namespace {

/// Its threads last only while there is work.
class Builders {
public:
  bool add(std::function<void()> build) {
    const std::lock_guard lock(mutex_);
    if (threads_ < std::clamp(ThreadPool::size() / 4, 1, 4)) {
      try {
        startThread("kiln-builder", [this] { serve(); });
        ++threads_;
      } catch (const std::system_error&) {
        if (threads_ == 0) return false;
      }
    }
    waiting_.push_back(std::move(build));
    return true;
  }

private:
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
};

} // namespace

bool buildInBackground(std::function<void()> build) {
  return perProcess<Builders>().add(std::move(build));
}

} // namespace kiln::detail
