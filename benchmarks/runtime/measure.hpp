#pragma once

#include "common/turns.hpp"

#include <kiln/kiln.hpp>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace kiln::bench {

/// One way to do a benchmark's work.
struct Contender {
  std::string name;
  std::function<void()> work;
  /// Runs after each turn, untimed, and says whether the result is right.
  std::function<bool()> verify;
};

/// Gives the contenders turns in rotation, so that they all meet the same noise. The reported time
/// is that of the first, which is Kiln. Each other gets two counters: its median time for one of
/// the `units` in a turn, in microseconds, and Kiln's median divided by that.
inline void race(benchmark::State& state, const std::vector<Contender>& contenders, int units = 1) {
  std::vector<Side> sides;
  sides.reserve(contenders.size());
  for (const Contender& contender : contenders) {
    const auto turn = [&] {
      const auto start = std::chrono::steady_clock::now();
      contender.work();
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      if (!contender.verify()) throw std::runtime_error(contender.name + "'s result is wrong");
      return Seconds{time.count() / units};
    };
    turn(); // The first pays for builds and allocations.
    sides.push_back({contender.name, turn});
  }
  const Seconds medians = rotate(state, sides);
  for (std::size_t index = 1; index < sides.size(); ++index) {
    state.counters["kiln/" + sides[index].name] = medians[0] / medians[index];
  }
}

} // namespace kiln::bench
