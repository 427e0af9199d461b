#include "support/process.hpp"

#include <pthread.h>

namespace kiln::detail {

unsigned forkGeneration() noexcept {
  static constinit std::atomic<unsigned> generation{0};
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { ++generation; });
  return generation.load(std::memory_order_relaxed);
}

} // namespace kiln::detail
