// Divides numbered units of work among the pool's threads.
#pragma once

#include "cpu/thread_pool.hpp"
#include "plan/job.hpp"

#include <atomic>
#include <cstdint>
#include <vector>

namespace kiln::detail {

/// About what it costs to bring in another thread, for code that runs an item at a time.
inline constexpr std::int64_t scalarStepsForThread = 1 << 13;

/// At most `available`, and fewer if the job is known to be too small to repay them.
int usefulThreads(const Job& job, int available, std::int64_t stepsForThread);

/// Each thread starts with a part of its own, so that a launch in a loop finds its data in the same
/// cache as before, and then helps with the others' parts.
class WorkShares {
public:
  /// One thread's way through the units.
  class Cursor {
  public:
    /// Takes the next units, unless none is left.
    bool advance() noexcept;
    [[nodiscard]] int thread() const noexcept { return own_; }

    std::int64_t begin = 0;
    std::int64_t end = 0;

  private:
    friend WorkShares;
    Cursor(WorkShares& shares, int own) : shares_(shares), own_(own) {}

    WorkShares& shares_;
    int own_;
    int finished_ = 0;
  };

  WorkShares(std::int64_t units, int threads);

  [[nodiscard]] int threads() const noexcept { return shares_.empty() ? 1 : int(shares_.size()); }

  /// Calls `work` on each thread that joins in. It may be called again, for the same units.
  template <class Work>
    requires std::is_nothrow_invocable_v<Work&, Cursor>
  void run(Work work) {
    deal();
    ThreadPool::run(threads(), [&](int own) noexcept { work(Cursor(*this, own)); });
  }

private:
  struct alignas(128) Share {
    bool take(std::int64_t& begin, std::int64_t& end) noexcept;

    std::atomic<std::int64_t> next{0};
    std::int64_t limit = 0;
    std::int64_t largestChunk = 1;
  };

  void deal() noexcept;

  std::int64_t units_;
  std::vector<Share> shares_; ///< Empty for one thread.
};

} // namespace kiln::detail
