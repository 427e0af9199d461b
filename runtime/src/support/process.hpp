// State that lasts as long as the process. It is never destroyed, so static destructors may launch.
#pragma once

#include "support/sanitizer.hpp"

#include <atomic>
#include <memory>

namespace kiln::detail {

/// Differs between a process and every child that it forks.
unsigned forkGeneration() noexcept;

/// Whether the address is the executable's own, and so not in a library that could be unloaded.
bool isInExecutable(const void* address) noexcept;

/// Whether static destructors have begun to run.
bool isExiting() noexcept;
/// `isExiting` notices the main thread's exit by itself. For an exit from another thread, this
/// makes it true before any exit handler that has been registered so far runs.
void watchForExit() noexcept;

/// Has `finish` called as an exit begins, while drivers still work. There is room for one.
void beforeExit(void (*finish)() noexcept) noexcept;

/// While one exists, an exit waits up to ten seconds before static destructors. Make it, then check
/// `isExiting`.
class ExitDelay {
public:
  ExitDelay();
  ExitDelay(const ExitDelay&) = delete;
  ExitDelay& operator=(const ExitDelay&) = delete;
  ~ExitDelay();
};

/// This process's `T`. A forked child has none of its parent's threads, and may have inherited a
/// held lock, so it gets a new one. Racing first calls may each construct a `T`; one is kept.
template <class T>
T& perProcess() {
  struct Instance {
    T value;
    unsigned generation = forkGeneration();
    Instance* inherited = nullptr;
  };
  static constinit std::atomic<Instance*> current{nullptr};

  Instance* instance = current.load(std::memory_order_acquire);
  if (instance == nullptr || instance->generation != forkGeneration()) {
    auto fresh = std::make_unique<Instance>();
    fresh->inherited = instance;
    announceRelease(&current);
    if (current.compare_exchange_strong(instance, fresh.get())) instance = fresh.release();
  }
  announceAcquire(&current);
  return instance->value;
}

} // namespace kiln::detail
