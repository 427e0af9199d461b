#include "opencl/backlog.hpp"

#include "support/managed_heap.hpp"

#include <algorithm>
#include <bit>

namespace kiln::detail {

namespace {

constexpr std::size_t mostSourceBytes = std::size_t{32} << 20;

} // namespace

Backlog::Mark Backlog::add(std::vector<std::byte> source) {
  Mark mark = 0;
  bool isFull = false;
  if (source.empty()) {
    mark = ++latest_;
  } else {
    const std::lock_guard lock(mutex_);
    mark = ++latest_;
    sourceBytes_ += source.size();
    sources_.push_back({mark, std::move(source)});
    isFull = sourceBytes_ > mostSourceBytes;
  }
  const Mark outstanding = mark - std::min(mark, done_.load());
  if (isFull || outstanding >= mostCommands) {
    settle(mark);
  } else {
    flushAt(mark, std::has_single_bit(outstanding));
  }
  return mark;
}

void Backlog::limitAt(Mark mark) noexcept {
  if (mark >= done_ + mostCommands) settle(mark);
}

void Backlog::loseFrom(Mark first, const std::string& cause) {
  const std::lock_guard lock(mutex_);
  losses_.push_back({first, latest(), cause});
  ++lossCount_;
}

Backlog::Mark Backlog::addLost(const std::string& cause) {
  const std::lock_guard lock(mutex_);
  const Mark mark = ++latest_;
  losses_.push_back({mark, mark, cause});
  ++lossCount_;
  return mark;
}

void Backlog::flushAt(Mark mark, bool mayBeIdle) noexcept {
  if (mark % commandsPerFlush != 0 && (submitsAtOnce_ || !mayBeIdle)) return;
  // If it fails, the next wait does its job or reports the fault.
  if (!isDriverInherited()) cl()->clFlush(queue_);
}

void Backlog::finish() {
  const OwnWork own;
  await([this] {
    catchUp();
    KILN_CL(clFinish, queue_);
  });
}

void Backlog::settle(Mark mark) noexcept {
  if (isDone(mark) || isDriverInherited()) return;
  try {
    finish();
  } catch (const ClError&) {
    // The commands may still be using host memory.
    cl()->clFinish(queue_);
  }
}

void Backlog::retire(Mark covered) {
  const std::lock_guard lock(mutex_);
  done_ = std::max(done_.load(), covered);
  lastRetired_ = steadyNow();
  for (; !sources_.empty() && sources_.front().mark <= covered; sources_.pop_front())
    sourceBytes_ -= sources_.front().bytes.size();
}

void Backlog::loseOutstanding(const std::string& cause) {
  const std::lock_guard lock(mutex_);
  const Mark last = latest();
  if (isDone(last)) return;
  losses_.push_back({done_ + 1, last, cause});
  ++lossCount_;
  done_ = last;
}

std::string Backlog::causeAfter(std::size_t count) const {
  if (lossCount() == count) return "";
  const std::lock_guard lock(mutex_);
  return losses_[count].cause;
}

std::chrono::steady_clock::time_point Backlog::lastRetired() const {
  const std::lock_guard lock(mutex_);
  return lastRetired_;
}

std::string Backlog::causeOfLoss(Mark first, Mark last) const {
  if (!mayHaveLosses()) return "";
  const std::lock_guard lock(mutex_);
  const auto found =
      std::ranges::find_if(losses_, [&](const Loss& loss) { return loss.meets(first, last); });
  return found != losses_.end() ? found->cause : "";
}

void Backlog::report(Mark first, Mark last) {
  if (!mayHaveLosses()) return;
  const std::lock_guard lock(mutex_);
  std::string cause;
  for (Loss& loss : losses_) {
    if (!loss.meets(first, last) || std::ranges::count(loss.told, std::this_thread::get_id()) != 0)
      continue;
    loss.told.push_back(std::this_thread::get_id());
    if (cause.empty()) cause = loss.cause;
  }
  if (!cause.empty())
    throw LostWork("queued launches were lost, so what they wrote is unspecified: " + cause);
}

std::vector<std::string> Backlog::unreported(Mark first) const {
  std::vector<std::string> causes;
  if (!mayHaveLosses()) return causes;
  const std::lock_guard lock(mutex_);
  for (const Loss& loss : losses_) {
    if (loss.meets(first, anyLater) && loss.told.empty()) causes.push_back(loss.cause);
  }
  return causes;
}

} // namespace kiln::detail
