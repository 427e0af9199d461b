#include <kiln/batch.hpp>

#include "queue/batching.hpp"

#include <cstdio>

namespace kiln {

Batch::Batch() { detail::beginBatch(); }

Batch::~Batch() {
  for (const std::string& cause : detail::endBatch())
    std::fprintf(stderr, "kiln: error in a Batch that nobody waited for: %s\n", cause.c_str());
}

void Batch::wait() { detail::awaitBatch(); }

} // namespace kiln
