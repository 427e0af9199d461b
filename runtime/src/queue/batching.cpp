#include "queue/batching.hpp"

#include "cpu/item_runner.hpp"
#include "queue/stream.hpp"
#include "support/process.hpp"

#include <algorithm>
#include <cstdio>
#include <memory>
#include <utility>

namespace kiln::detail {

namespace {

struct ThreadBatch {
  int depth = 0;
  /// For each queue, the first mark that could be the batch's.
  std::vector<QueuedWork> firsts;
};

/// A plain pointer, as a static `Batch` outlives the thread's other objects.
constinit thread_local ThreadBatch* threadBatch = nullptr;

void settleBatch() noexcept {
  if (threadBatch == nullptr) return;
  const OwnWork own;
  releaseHeld();
  for (const QueuedWork& first : threadBatch->firsts) first.backlog->settle();
}

} // namespace

void beginBatch() {
  if (threadBatch == nullptr) threadBatch = new ThreadBatch;
  ++threadBatch->depth;
}

void endBatch() noexcept {
  settleBatch();
  if (threadBatch == nullptr || --threadBatch->depth > 0) return;
  const std::unique_ptr<ThreadBatch> ended(std::exchange(threadBatch, nullptr));
  for (const auto& [backlog, first] : ended->firsts) {
    if (const std::vector<std::string> causes = backlog->unreported(first); !causes.empty())
      std::fprintf(stderr, "kiln: error in a Batch that nobody waited for: %s\n",
                   causes[0].c_str());
  }
}

void beginManagedBatch() {
  struct ManagedBatch {
    ManagedBatch() { beginBatch(); }
    ~ManagedBatch() { endBatch(); }
  };
  if (threadBatch == nullptr && isHeapResident() && !isExiting()) {
    thread_local const ManagedBatch batch;
  }
}

bool isBatching() noexcept {
  return threadBatch != nullptr && !ItemRunner::isInsideKernel() && !isExiting();
}

void noteBatchUses(QueuedWork first) {
  if (ManagedHeap* heap = managedHeap()) heap->beforeNextClock(settleBatch);
  if (first.backlog == nullptr ||
      std::ranges::count(threadBatch->firsts, first.backlog, &QueuedWork::backlog) != 0)
    return;
  threadBatch->firsts.push_back(first);
  finishAtExit(*first.backlog);
}

void reportBatchLosses() {
  if (threadBatch == nullptr || ItemRunner::isInsideKernel()) return;
  for (const auto& [backlog, first] : threadBatch->firsts)
    backlog->report(first, Backlog::anyLater);
}

void awaitBatch() {
  settleBatch();
  reportBatchLosses();
}

} // namespace kiln::detail
