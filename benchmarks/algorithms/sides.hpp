// Kiln and its peers as sides that are timed by the wall clock, from a call to its result.
#pragma once

#include "common/turns.hpp"

#include <kiln/device.hpp>

#include <chrono>
#include <functional>
#include <stdexcept>

namespace kiln::bench {

inline bool isOnCpu() { return getDefaultDevice().getKind() >= DeviceKind::Cpu; }

/// A turn is several calls, so that one side's idle threads have gone to sleep for most of the
/// next's. `prepare` comes before each call, and is not timed.
inline Side side(
    const std::string& name, const std::function<void()>& work,
    const std::function<bool()>& isRight, const std::function<void()>& prepare = [] {},
    int calls = 7) {
  const auto turn = [=] {
    Seconds seconds;
    for (int call = 0; call < calls; ++call) {
      prepare();
      const auto start = std::chrono::steady_clock::now();
      work();
      seconds.push_back(
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    if (!isRight()) throw std::runtime_error(name + "'s result is wrong");
    return seconds;
  };
  turn(); // The first pays for builds and uploads.
  return {name, turn};
}

inline void compare(benchmark::State& state, const std::vector<Side>& sides) {
  const Seconds medians = rotate(state, sides);
  for (std::size_t peer = 1; peer < sides.size(); ++peer)
    state.counters["speed_over_" + sides[peer].name] = medians[peer] / medians[0];
}

} // namespace kiln::bench
