// The one clock of the suite. It is the host's, as CUDA's events and OpenCL's do not enclose the
// same parts of a launch, and the thread pool has none.
#pragma once

#include "common/seconds.hpp"

#include <chrono>

namespace kiln::bench {

using Clock = std::chrono::steady_clock;

inline double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Does the work `count` times, and returns the time of each.
template <class Work>
Seconds timeEach(int count, const Work& work) {
  Seconds seconds(count);
  for (double& time : seconds) {
    const Clock::time_point start = Clock::now();
    work();
    time = secondsSince(start);
  }
  return seconds;
}

} // namespace kiln::bench
