// What the calling thread's `Batch`es share.
#pragma once

#include "opencl/backlog.hpp"

namespace kiln::detail {

void beginBatch();
/// Waits. The outermost prints the causes of the losses that nobody has been told of.
void endBatch() noexcept;
/// Under `MANAGED`, starts one that lasts as long as the thread, unless it has done so before.
void beginManagedBatch();
/// Whether this thread's launches may be queued.
bool isBatching() noexcept;

/// The batch's work on that queue starts no earlier than this mark. Work on the pool has no queue.
void noteBatchUses(QueuedWork first);
/// Throws `LostWork` if the batch's work is known to be lost, and this thread has not been told.
void reportBatchLosses();
/// Waits for the batch's work, and then does the same.
void awaitBatch();

} // namespace kiln::detail
