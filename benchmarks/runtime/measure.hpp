#pragma once

#include <kiln/kiln.hpp>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <functional>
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
  for (const Contender& contender : contenders) {
    contender.work();
    if (!contender.verify()) return state.SkipWithError((contender.name + " is wrong").c_str());
  }
  std::vector<std::vector<double>> seconds(contenders.size());
  for ([[maybe_unused]] auto iteration : state) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      const auto start = std::chrono::steady_clock::now();
      contenders[index].work();
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      seconds[index].push_back(time.count() / units);
      if (!contenders[index].verify()) {
        return state.SkipWithError((contenders[index].name + " is wrong").c_str());
      }
    }
    state.SetIterationTime(seconds[0].back());
  }

  const auto median = [&](std::size_t index) {
    std::ranges::sort(seconds[index]);
    return seconds[index][seconds[index].size() / 2];
  };
  for (std::size_t index = 0; index < contenders.size(); ++index) {
    const std::string& name = contenders[index].name;
    state.counters[name + "_us"] = median(index) * 1e6;
    if (index != 0) state.counters["kiln/" + name] = median(0) / median(index);
  }
}

} // namespace kiln::bench
