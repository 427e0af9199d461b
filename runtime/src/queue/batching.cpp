#include "queue/batching.hpp"

#include "cpu/item_runner.hpp"
#include "queue/stream.hpp"
#include "support/process.hpp"

#include <algorithm>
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
  releaseHeld();
  for (const QueuedWork& first : threadBatch->firsts) first.backlog->settle();
}

} // namespace

void beginBatch() {
  if (threadBatch == nullptr) threadBatch = new ThreadBatch;
  ++threadBatch->depth;
}

std::vector<std::string> endBatch() noexcept {
  std::vector<std::string> causes;
  if (threadBatch == nullptr) return causes;
  settleBatch();
  if (--threadBatch->depth > 0) return causes;
  const std::unique_ptr<ThreadBatch> ended(std::exchange(threadBatch, nullptr));
  for (const auto& [backlog, first] : ended->firsts) {
    if (const std::vector<std::string> own = backlog->unreported(first); !own.empty())
      causes.push_back(own.front());
  }
  return causes;
}

bool isBatching() noexcept {
  return threadBatch != nullptr && !ItemRunner::isInsideKernel() && !isExiting();
}

void noteBatchUses(QueuedWork first) {
  if (std::ranges::count(threadBatch->firsts, first.backlog, &QueuedWork::backlog) != 0) return;
  threadBatch->firsts.push_back(first);
  finishAtExit(*first.backlog);
}

void reportBatchLosses() {
  if (threadBatch == nullptr || ItemRunner::isInsideKernel()) return;
  for (const auto& [backlog, first] : threadBatch->firsts)
    backlog->report(first, Backlog::anyLater);
}

void awaitBatch() {
  if (threadBatch == nullptr) return;
  settleBatch();
  reportBatchLosses();
}

} // namespace kiln::detail
