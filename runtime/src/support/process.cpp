#include "support/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

namespace kiln::detail {

namespace {

constinit std::atomic<bool> exiting{false};

/// `exit` destroys the calling thread's objects before any static one.
[[gnu::constructor]] void watchMainThread() {
  struct Watch {
    ~Watch() { exiting = true; }
  };
  if (gettid() == getpid()) {
    thread_local const Watch watch;
  }
}

} // namespace

bool isExiting() noexcept { return exiting.load(std::memory_order_relaxed); }

void watchForExit() noexcept {
  std::atexit([] { exiting = true; });
}

unsigned forkGeneration() noexcept {
  static constinit std::atomic<unsigned> generation{0};
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { ++generation; });
  return generation.load(std::memory_order_relaxed);
}

} // namespace kiln::detail
