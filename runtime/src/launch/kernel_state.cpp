#include "launch/kernel_state.hpp"

#include "queue/stream.hpp"
#include "support/managed_heap.hpp"

#include <utility>

namespace kiln::detail {

void KernelState::awaitQueued() {
  std::unique_lock lock(mutex);
  const std::optional<Queued> last = queued;
  lock.unlock();
  if (!last) return;
  const OwnWork own;
  releaseHeld();
  const auto [backlog, mark] = last->work;
  auto end = steadyNow();
  if (backlog != nullptr && !isDriverInherited()) {
    backlog->settle(last->isLastMark ? mark : backlog->latest());
    end = std::max(backlog->lastRetired(), last->start);
  }
  lock.lock();
  if (queued && queued->start == last->start) {
    profile->kernelTime = end - last->start;
    queued.reset();
  }
  lock.unlock();
  // An asynchronous launch's loss comes from its event.
  if (backlog != nullptr && !last->isLastMark) backlog->report(mark + 1, Backlog::anyLater);
}

} // namespace kiln::detail
