#pragma once

#include "support/managed_heap.hpp"

#include <chrono>
#include <thread>

namespace kiln::detail {

/// Long enough to bridge the gap between launches in a loop, where sleeping would cost far more.
inline constexpr std::chrono::microseconds spinTime{200};

inline void relax() noexcept {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Says whether the condition came to hold within `spinTime`.
template <class Condition>
bool spinUntil(Condition holds) {
  if (holds()) return true;
  const auto deadline = steadyNow() + spinTime;
  do {
    for (int spin = 0; spin < 256; ++spin) {
      if (holds()) return true;
      relax();
    }
    std::this_thread::yield();
  } while (steadyNow() < deadline);
  return false;
}

} // namespace kiln::detail
