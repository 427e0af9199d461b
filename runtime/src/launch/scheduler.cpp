#include "launch/scheduler.hpp"

#include "cpu/item_runner.hpp"
#include "queue/stream.hpp"
#include "support/process.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace kiln::detail {

void ClaimsBuilder::Uses::add(Interval addresses, bool isWritten) {
  all.push_back(addresses);
  if (isWritten) written.push_back(addresses);
}

Claims ClaimsBuilder::finish() && {
  return {{IntervalList(std::move(host_.all)), IntervalList(std::move(host_.written))},
          {IntervalList(std::move(buffers_.all)), IntervalList(std::move(buffers_.written))}};
}

Claims Claims::of(const Footprint& footprint) {
  ClaimsBuilder claims;
  if (footprint.unbounded() != nullptr) claims.addHost({0, SIZE_MAX}, true);
  for (std::size_t index = 0; index < footprint.regionCount(); ++index) {
    const Source source = footprint.region(index).source;
    if (source == Source::Local) continue;
    const bool isWritten = footprint.mayWrite(index);
    for (const Extent& extent : footprint.extents(index)) {
      if (extent.size == 0) continue;
      if (source == Source::Buffer) {
        claims.addBuffer(extent.begin, isWritten);
      } else {
        claims.addHost(extent.interval(), isWritten);
      }
    }
  }
  return std::move(claims).finish();
}

Claims Claims::ofBuffer(const void* handle, bool isWritten) {
  ClaimsBuilder claims;
  claims.addBuffer(handle, isWritten);
  return std::move(claims).finish();
}

struct Ticket::Queue {
  std::mutex mutex;
  std::condition_variable shortened;
  /// Oldest first. Each device's queue is bounded, and so is this.
  std::vector<Ticket*> tickets;
  /// How many of them are asynchronous, with unknown memory.
  std::atomic<std::size_t> unknownAsync{0};
};

Ticket::Ticket(const Footprint* footprint, Order order)
    : queue_(perProcess<Queue>()), footprint_(footprint), order_(order),
      isNested_(ItemRunner::isInsideKernel()) {
  enqueue();
}

Ticket::Ticket(Claims claims)
    : queue_(perProcess<Queue>()), claims_(std::move(claims)),
      isNested_(ItemRunner::isInsideKernel()) {
  enqueue();
}

void Ticket::enqueue() {
  const std::lock_guard lock(queue_.mutex);
  queue_.tickets.push_back(this);
  if (order_.isAsync && !isKnown()) ++queue_.unknownAsync;
}

Ticket::~Ticket() {
  const std::lock_guard lock(queue_.mutex);
  queue_.tickets.erase(std::ranges::find(queue_.tickets, this));
  if (order_.isAsync && !isKnown()) --queue_.unknownAsync;
  queue_.shortened.notify_all();
}

void Ticket::awaitUnknownLaunches() {
  if (perProcess<Queue>().unknownAsync.load() == 0) return;
  // A ticket that claims nothing waits for just those.
  Ticket(Claims{}).start();
}

void Ticket::awaitHostMemory() {
  std::unique_lock lock(queue_.mutex);
  queue_.shortened.wait(lock, [this] {
    for (Ticket* other : queue_.tickets) {
      if (other == this) break;
      if (other->isKnown() && claims().host.conflictsWith(other->claims().host)) return false;
    }
    return true;
  });
}

void Ticket::start() {
  std::unique_lock lock(queue_.mutex);
  queue_.shortened.wait(lock, [this] {
    bool isEarlier = true;
    for (Ticket* other : queue_.tickets) {
      if (other == this) {
        isEarlier = false;
      } else if (mustWaitFor(*other, isEarlier)) {
        return false;
      }
    }
    return true;
  });
  isRunning_ = true;
  lock.unlock();
  if (footprint_ == nullptr) releaseHeld();
}

bool Ticket::mustWaitFor(Ticket& other, bool isEarlier) {
  const bool isAhead = isEarlier && !isNested_;
  if (isAhead && other.order_.isAsync) {
    if (!isKnown() || !other.isKnown()) return true;
    if (order_.device == other.order_.device && thread_ == other.thread_) return true;
  }
  if (!isKnown() || !other.isKnown() || !(isAhead || other.isRunning_)) return false;
  return claims().host.conflictsWith(other.claims().host) ||
         claims().buffers.conflictsWith(other.claims().buffers);
}

const Claims& Ticket::claims() {
  if (!claims_) claims_ = Claims::of(*footprint_);
  return *claims_;
}

} // namespace kiln::detail
