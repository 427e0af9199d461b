// The commands on a device's queue that nobody has waited for yet.
#pragma once

#include "opencl/api.hpp"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace kiln::detail {

/// Queued work failed after its call had returned. No other device can make up for that.
struct LostWork : DeviceError {
  using DeviceError::DeviceError;
};

/// Numbers those commands, bounds them, and remembers which were lost. A driver does not say which
/// command made a wait fail, so all that were outstanding count as lost. Any thread may call it.
class Backlog {
public:
  /// Counts from 1, so 0 is always done.
  using Mark = std::uint64_t;
  static constexpr Mark anyLater = UINT64_MAX;

  /// The wait at this length idles a GPU for about two launches.
  static constexpr Mark mostCommands = 1024;
  /// A driver may hold commands back until a flush. After a wait the device is idle, so flushes
  /// start at once, and then thin out to this. Each costs a microsecond, so a driver that is known
  /// to need none gets only these.
  static constexpr Mark commandsPerFlush = 64;

  /// Has commands that are numbered, but have not reached the driver yet.
  class Intermediary {
  public:
    /// Returns once they have.
    virtual void catchUp() noexcept = 0;

  protected:
    ~Intermediary() = default;
  };

  /// Looks at what the commands did, before they count as done.
  class Auditor {
  public:
    /// Calls `wait`, which may cover commands of its own. May throw `ClError`.
    virtual void audit(const std::function<void()>& wait) = 0;

  protected:
    ~Auditor() = default;
  };

  Backlog(cl_command_queue queue, bool submitsAtOnce)
      : queue_(queue), submitsAtOnce_(submitsAtOnce) {}

  /// It must last as long as this object.
  void setAuditor(Auditor& auditor) noexcept { auditor_ = &auditor; }
  [[nodiscard]] bool hasAuditor() const noexcept { return auditor_ != nullptr; }

  /// It must last as long as this object.
  void setIntermediary(Intermediary& intermediary) noexcept { intermediary_ = &intermediary; }
  [[nodiscard]] Intermediary* intermediary() const noexcept { return intermediary_; }
  /// Call this before giving the driver any other command, or freeing memory that those may use.
  void catchUp() const noexcept {
    if (Intermediary* const known = intermediary()) known->catchUp();
  }
  /// For the intermediary's commands. `limitAt` must follow.
  Mark reserve() noexcept { return ++latest_; }
  /// Waits if too many are outstanding up to `mark`.
  void limitAt(Mark mark) noexcept;
  /// For one of those that could not be enqueued. The later ones may depend on it.
  void loseFrom(Mark first, const std::string& cause);

  /// For commands that have just been enqueued. `source` is host memory that they read.
  Mark add(std::vector<std::byte> source = {});
  /// For work that could not be enqueued.
  Mark addLost(const std::string& cause);
  /// Lets the device start on the commands up to `mark`, if it is time to, or it `mayBeIdle`.
  void flushAt(Mark mark, bool mayBeIdle) noexcept;

  /// Calls `wait`, which must block until the queue is empty.
  template <class Wait>
  void await(const Wait& wait) {
    const Mark covered = latest();
    try {
      Auditor* const auditor = auditor_;
      auditor != nullptr ? auditor->audit(std::cref(wait)) : wait();
    } catch (const ClError& error) {
      loseOutstanding(error.what());
      throw;
    }
    if (!isDone(covered)) retire(covered);
  }
  /// Waits for the queue, or throws `ClError`.
  void finish();
  /// Waits unless `mark` is done. A failure is only recorded.
  void settle(Mark mark) noexcept;
  void settle() noexcept { settle(latest()); }

  [[nodiscard]] Mark latest() const noexcept { return latest_.load(); }
  /// Finished or lost.
  [[nodiscard]] bool isDone(Mark mark) const noexcept { return mark <= done_.load(); }
  [[nodiscard]] std::size_t lossCount() const noexcept { return lossCount_.load(); }
  /// The cause of the first loss after there had been `count`; or empty.
  [[nodiscard]] std::string causeAfter(std::size_t count) const;
  /// When a wait last found work finished.
  [[nodiscard]] std::chrono::steady_clock::time_point lastRetired() const;
  /// Why some of the work from `first` to `last` was lost; or empty.
  [[nodiscard]] std::string causeOfLoss(Mark first, Mark last) const;
  /// Throws `LostWork` for such a loss, once on each thread.
  void report(Mark first, Mark last);
  /// The causes of the losses from `first` on that no thread has been told of.
  [[nodiscard]] std::vector<std::string> unreported(Mark first) const;

private:
  struct Source {
    Mark mark;
    std::vector<std::byte> bytes;
  };
  struct Loss {
    Mark first;
    Mark last;
    std::string cause;
    std::vector<std::thread::id> told = {};

    [[nodiscard]] bool meets(Mark from, Mark to) const { return first <= to && from <= last; }
  };

  void retire(Mark covered);
  void loseOutstanding(const std::string& cause);
  [[nodiscard]] bool mayHaveLosses() const noexcept {
    return lossCount() != 0 && !isDriverInherited();
  }

  cl_command_queue queue_;
  bool submitsAtOnce_;
  std::atomic<Intermediary*> intermediary_{nullptr};
  std::atomic<Auditor*> auditor_{nullptr};
  std::atomic<std::size_t> lossCount_{0};
  /// Each launch writes this line, and the intermediary's thread reads the one before.
  alignas(64) std::atomic<Mark> latest_{0};
  std::atomic<Mark> done_{0};

  mutable std::mutex mutex_;
  std::deque<Source> sources_;
  std::size_t sourceBytes_ = 0;
  std::vector<Loss> losses_;
  std::chrono::steady_clock::time_point lastRetired_;
};

/// Queued work on one device; or none.
struct QueuedWork {
  Backlog* backlog = nullptr;
  Backlog::Mark mark = 0;
};

} // namespace kiln::detail
