// A GPU's driver takes several microseconds of its caller's time for each launch, and Kiln takes
// one or two to prepare it. In a long run of launches, a thread of its own calls the driver, so
// that the two overlap.
#pragma once

#include "queue/dispatch.hpp"

#include <optional>

namespace kiln::detail {

/// There is one for each queue. Any thread may call it.
class Sender final : public Backlog::Intermediary {
public:
  static Sender& of(Context& context);
  explicit Sender(Context& context);

  /// Enqueues the launch now, or later if that is faster, and gives its mark. One that the driver
  /// refuses later is added as lost, with all that have followed it.
  Backlog::Mark send(const Dispatch& dispatch, bool& hasStarted);

private:
  struct Slot {
    Dispatch dispatch;
    Backlog::Mark mark = 0;
  };

  void catchUp() noexcept override;
  [[nodiscard]] bool shouldPost(const Dispatch& dispatch);
  void start();
  void wake() noexcept;
  std::optional<Backlog::Mark> tryPost(const Dispatch& dispatch);
  void sendPosted() noexcept;
  void sendUpTo(std::size_t end) noexcept;
  void sendOne(Slot& slot) noexcept;
  [[noreturn]] void serve();

  Backlog& backlog_;
  /// `Context::queue` would catch up.
  cl_command_queue queue_;
  std::atomic<bool> mayPost_;

  /// The launches in quick succession since the queue was last used in any other way.
  alignas(64) std::atomic<int> run_{0};
  std::atomic<std::chrono::steady_clock::time_point> lastSend_;

  alignas(64) std::once_flag started_;
  std::atomic<bool> isAwake_{false};
  std::atomic<bool> isCalled_{false};

  /// A ring. A launch is counted in `claimed_` before it has a mark, and in `posted_` once its slot
  /// is filled.
  std::vector<Slot> slots_;
  alignas(64) std::mutex postMutex_;
  std::atomic<std::size_t> claimed_{0};
  std::atomic<std::size_t> posted_{0};
  alignas(64) std::mutex sendMutex_;
  alignas(64) std::atomic<std::size_t> sent_{0};
};

} // namespace kiln::detail
