#include "support/process.hpp"

#include "support/interval.hpp"
#include "support/log.hpp"
#include "support/managed_heap.hpp"

#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <span>
#include <thread>

namespace kiln::detail {

namespace {

constinit std::atomic<bool> exiting{false};
constinit std::atomic<void (*)() noexcept> finisher{nullptr};

struct Delays {
  std::atomic<int> count{0};
  std::atomic<bool> areAbandoned{false};
};

constinit thread_local bool isDelaying = false;

/// Work that an exit has given up on may crash as its driver is destroyed. Its thread then stops
/// for good, so that the program's own destructors still run and its status stands.
void containCrashesOfDelayers() {
  struct sigaction action{};
  action.sa_handler = [](int number) {
    while (isDelaying) pause();
    std::signal(number, SIG_DFL);
    std::raise(number);
  };
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT})
    sigaction(number, &action, nullptr);
}

void beginExit() {
  if (const auto finish = finisher.exchange(nullptr)) finish();
  exiting = true;
  auto& delays = perProcess<Delays>();
  if (delays.count == 0) return;
  using namespace std::chrono_literals;
  const auto end = steadyNow() + 10s;
  while (delays.count != 0 && !delays.areAbandoned) {
    std::this_thread::sleep_for(200us);
    if (steadyNow() < end || delays.areAbandoned.exchange(true)) continue;
    logWarning("the process exits without waiting any longer for the driver's compiler");
    containCrashesOfDelayers();
  }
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

bool isInExecutable(const void* address) noexcept {
  static const Interval image = [] {
    Interval found{SIZE_MAX, 0};
    // The executable comes first.
    dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t /*size*/, void* result) {
          auto& [begin, end] = *static_cast<Interval*>(result);
          for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
            if (segment.p_type != PT_LOAD) continue;
            begin = std::min<std::size_t>(begin, object->dlpi_addr + segment.p_vaddr);
            end = std::max<std::size_t>(end, object->dlpi_addr + segment.p_vaddr + segment.p_memsz);
          }
          return 1;
        },
        &found);
    return found;
  }();
  const auto place = reinterpret_cast<std::uintptr_t>(address);
  return place >= image.begin && place < image.end;
}

bool isExiting() noexcept { return exiting; }

void beforeExit(void (*finish)() noexcept) noexcept { finisher = finish; }

ExitDelay::ExitDelay() {
  isDelaying = true;
  ++perProcess<Delays>().count;
}

ExitDelay::~ExitDelay() {
  --perProcess<Delays>().count;
  isDelaying = false;
}

void watchForExit() noexcept { std::atexit(beginExit); }

unsigned forkGeneration() noexcept {
  static constinit std::atomic<unsigned> generation{0};
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { ++generation; });
  return generation.load(std::memory_order_relaxed);
}

} // namespace kiln::detail
