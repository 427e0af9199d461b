#include <kiln/batch.hpp>

#include "queue/batching.hpp"

namespace kiln {

Batch::Batch() { detail::beginBatch(); }

Batch::~Batch() { detail::endBatch(); }

void Batch::wait() { detail::awaitBatch(); }

} // namespace kiln
