#include "support/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

namespace kiln::detail {

namespace {

constinit std::atomic<bool> exiting{false};

struct Delays {
  std::atomic<int> count{0};
};

void beginExit() {
  exiting = true;
  std::atomic<int>& delays = perProcess<Delays>().count;
  for (int count = delays; count != 0; count = delays) delays.wait(count);
}

/// `exit` destroys the calling thread's objects before any static one.
[[gnu::constructor]] void watchMainThread() {
  struct Watch {
    ~Watch() { beginExit(); }
  };
  if (gettid() == getpid()) {
    thread_local const Watch watch;
  }
}

} // namespace

bool isExiting() noexcept { return exiting; }

ExitDelay::ExitDelay() { ++perProcess<Delays>().count; }

ExitDelay::~ExitDelay() {
  std::atomic<int>& delays = perProcess<Delays>().count;
  --delays;
  delays.notify_all();
}

void watchForExit() noexcept { std::atexit(beginExit); }

unsigned forkGeneration() noexcept {
  static constinit std::atomic<unsigned> generation{0};
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { ++generation; });
  return generation.load(std::memory_order_relaxed);
}

} // namespace kiln::detail
