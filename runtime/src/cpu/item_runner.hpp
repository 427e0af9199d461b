#pragma once

#include "cpu/fiber.hpp"
#include "cpu/local_arena.hpp"
#include "cpu/shared_flags.hpp"
#include "plan/job.hpp"
#include "support/first_error.hpp"

#include <optional>
#include <vector>

namespace kiln::detail {

/// Runs work-items of one pass on the thread that made it, and serves their calls meanwhile.
///
/// A group's first item runs on the thread's own stack. If it ends without a barrier, the others
/// follow in a plain loop. Otherwise each gets a fiber, and at every barrier control goes once
/// round the group.
class ItemRunner {
public:
  /// `start` describes the range; `isNested` says that the launch comes from inside a kernel.
  /// The caller runs the thread's own stack under `flags`, and the runner its fibers.
  ItemRunner(const Job& job, const HostItem& start, bool isNested, FirstError& error,
             SharedFlags& flags) noexcept;
  ItemRunner(const ItemRunner&) = delete;
  ItemRunner& operator=(const ItemRunner&) = delete;
  ~ItemRunner();

  /// Whether the calling thread is running a work-item.
  static bool isInsideKernel() noexcept;

  /// Runs the groups with these row-major numbers. Failures go to the launch's `FirstError`.
  void runGroups(std::int64_t begin, std::int64_t end) noexcept;

  void barrier(Line line);
  LocalArena& locals() noexcept { return locals_; }

private:
  enum class Phase : std::uint8_t { FirstItem, WithoutBarriers, OnFibers };

  void runSingleItems(std::int64_t begin, std::int64_t end);
  void runGroup(std::int64_t number);
  void runRestWithoutBarriers();
  void runItem(std::size_t index) noexcept;
  void startFibers();
  void passControl() noexcept;
  [[noreturn]] static void fiberBody();
  static void runItemOnFiber() noexcept;

  void recordException() noexcept;
  void recordDisagreement(Line reached) noexcept;
  [[nodiscard]] Triple currentItem() const noexcept;

  const Job& job_;
  FirstError& error_;
  SharedFlags& flags_;
  bool isNested_;
  HostItem& item_ = hostItem;
  HostItem outerItem_;
  ItemRunner* outerRunner_;
  LocalArena locals_;

  std::size_t groupSize_;
  Phase phase_ = Phase::FirstItem;
  bool hasGroupFailed_ = false;
  /// Where the first item is waiting, and so where the others must arrive.
  Line expected_{};
  std::size_t running_ = 0;
  std::vector<char> isFinished_;
  Fiber ownStack_;
  std::optional<FiberLoan> fibers_;
};

} // namespace kiln::detail
