// Ways to do the same work take turns, so that they all meet the same noise.
#pragma once

#include "seconds.hpp"

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

namespace kiln::bench {

struct Side {
  std::string name;
  /// Does the work once or more, and returns each time. Throws if the result is wrong.
  std::function<Seconds()> turn;
};

/// Gives each side a turn in each iteration, and returns the median of each side's times. These are
/// also the counters `NAME_us`. The benchmark's own time is that of the first side, which is Kiln.
Seconds rotate(benchmark::State& state, const std::vector<Side>& sides);

} // namespace kiln::bench
