#include "queue/sender.hpp"

#include "cpu/thread_pool.hpp"
#include "queue/fuse_setting.hpp"
#include "support/managed_heap.hpp"
#include "support/process.hpp"
#include "support/spin.hpp"
#include "support/thread.hpp"

#include <map>
#include <system_error>

namespace kiln::detail {

namespace {

/// Moving the driver's state to another core costs about as much as a few launches gain.
constexpr int shortestRun = 12;
constexpr std::chrono::microseconds longestGap{100};

void prefetch(std::span<const std::byte> bytes) {
  constexpr std::size_t cacheLine = 64;
  for (std::size_t offset = 0; offset < bytes.size(); offset += cacheLine)
    __builtin_prefetch(&bytes[offset]);
}

} // namespace

Sender& Sender::of(Context& context) {
  if (Backlog::Intermediary* known = context.backlog().intermediary())
    return static_cast<Sender&>(*known);
  struct Senders {
    std::mutex mutex;
    std::map<const Context*, Sender> byContext;
  };
  auto& senders = perProcess<Senders>();
  const std::lock_guard lock(senders.mutex);
  return senders.byContext.try_emplace(&context, context).first->second;
}

Sender::Sender(Context& context)
    : backlog_(context.backlog()), queue_(context.queue()),
      // A device that shares host memory is the host's own cores, or has windows on memory that may
      // be freed.
      mayPost_(!context.device().sharesHostMemory && context.device().traits.hasThreadSafeQueue &&
               ThreadPool::size() > 1) {
  backlog_.setIntermediary(*this);
}

Backlog::Mark Sender::send(const Dispatch& dispatch, bool& hasStarted) {
  std::optional<Backlog::Mark> mark = shouldPost(dispatch) ? tryPost(dispatch) : std::nullopt;
  if (mark) {
    hasStarted = true;
    backlog_.limitAt(*mark);
  } else {
    sendPosted();
    dispatch.enqueue(queue_, hasStarted);
    mark = backlog_.add();
  }
  lastSend_.store(steadyNow(), std::memory_order_relaxed);
  return *mark;
}

bool Sender::shouldPost(const Dispatch& dispatch) {
  // A program's first launch is the one that may fail, and can then still fall back.
  if (!mayPost_ || !dispatch.choice.built->hasRun) return false;
  if (claimed_ != sent_) return true;
  const bool isQuick = steadyNow() - lastSend_.load() < longestGap;
  const int run = isQuick ? std::min(run_ + 1, shortestRun) : 0;
  run_.store(run, std::memory_order_relaxed);
  const bool isForced = fuseSetting() == FuseSetting::Always;
  if (run < shortestRun && !isForced) return false;
  std::call_once(started_, [this] { start(); });
  wake();
  // The device should not idle until the thread is awake.
  return mayPost_ && (isAwake_ || isForced);
}

void Sender::start() {
  slots_.resize(Backlog::mostCommands);
  try {
    startThread("kiln-sender", [this] { serve(); });
  } catch (const std::system_error&) {
    mayPost_ = false;
  }
}

void Sender::wake() noexcept {
  if (!isAwake_ && !isCalled_.exchange(true)) isCalled_.notify_one();
}

std::optional<Backlog::Mark> Sender::tryPost(const Dispatch& dispatch) {
  const std::lock_guard lock(postMutex_);
  const std::size_t count = posted_;
  if (count - sent_ == slots_.size()) return std::nullopt;
  Slot& slot = slots_[count % slots_.size()];
  slot.dispatch = dispatch;
  claimed_ = count + 1;
  const Backlog::Mark mark = slot.mark = backlog_.reserve();
  posted_ = count + 1;
  wake();
  return mark;
}

void Sender::catchUp() noexcept {
  run_.store(0, std::memory_order_relaxed);
  sendPosted();
}

/// Whichever thread gets there first sends them. None sleeps, as waking takes longer than most
/// waits.
void Sender::sendPosted() noexcept {
  for (const std::size_t target = claimed_; sent_ < target && !isDriverInherited();) {
    if (const std::unique_lock lock(sendMutex_, std::try_to_lock); lock && sent_ < posted_) {
      sendUpTo(posted_);
    } else {
      std::this_thread::yield();
    }
  }
}

/// Another core wrote the slots, so the next ones are fetched while the driver works.
void Sender::sendUpTo(std::size_t end) noexcept {
  const auto slotOf = [&](std::size_t number) -> Slot& { return slots_[number % slots_.size()]; };
  for (std::size_t next = sent_; next < end; sent_.store(++next, std::memory_order_release)) {
    if (next + 2 < end) prefetch(std::as_bytes(std::span(&slotOf(next + 2), 1)));
    if (next + 1 < end) prefetch(std::as_bytes(std::span(slotOf(next + 1).dispatch.operands)));
    Slot& slot = slotOf(next);
    sendOne(slot);
    backlog_.flushAt(slot.mark, next + 1 == end);
  }
}

void Sender::sendOne(Slot& slot) noexcept {
  if (backlog_.causeOfLoss(slot.mark, slot.mark).empty()) {
    try {
      bool hasStarted = false;
      slot.dispatch.enqueue(queue_, hasStarted);
    } catch (const std::exception& error) {
      // A launch that is posted after this sees the loss.
      const std::lock_guard lock(postMutex_);
      backlog_.loseFrom(slot.mark, slot.dispatch.describeFailure(error));
    }
  }
  slot.dispatch.choice.built.reset();
}

void Sender::serve() {
  const auto hasWork = [this] { return sent_ != posted_; };
  for (;;) {
    isCalled_.wait(false);
    isAwake_ = true;
    while (spinUntil(hasWork)) sendPosted();
    isCalled_ = false;
    isAwake_ = false;
    if (hasWork()) isCalled_ = true;
  }
}

} // namespace kiln::detail
