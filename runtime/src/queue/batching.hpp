// What the calling thread's `Batch`es share.
#pragma once

#include "opencl/backlog.hpp"

namespace kiln::detail {

void beginBatch();
/// Waits. For the outermost, gives the causes of the losses that nobody has been told of.
std::vector<std::string> endBatch() noexcept;
/// Whether this thread's launches may be queued.
bool isBatching() noexcept;

/// The batch's work on that queue starts no earlier than this mark.
void noteBatchUses(QueuedWork first);
/// Throws `LostWork` if the batch's work is known to be lost, and this thread has not been told.
void reportBatchLosses();
/// Waits for the batch's work, and then does the same.
void awaitBatch();

} // namespace kiln::detail
