#include "trial.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::bench {
namespace {

constexpr std::size_t finalistCount = 4;
constexpr double heatSeconds = 0.003, finalSeconds = 0.02;

/// The median of the launches that fit in the time, or else of one.
double timeWithin(Runner& runner, double seconds) {
  constexpr std::size_t mostLaunches = 25;
  Seconds times;
  const Clock::time_point start = Clock::now();
  do {
    times.push_back(runner.launch(1)[0]);
  } while (times.size() < mostLaunches && secondsSince(start) < seconds);
  return median(times);
}

} // namespace

void selectFastest(Runner& runner, std::size_t count,
                   const std::function<void(std::size_t)>& select) {
  std::vector<std::size_t> ranked(count);
  std::iota(ranked.begin(), ranked.end(), 0);
  Seconds times(count);
  const auto rank = [&](double secondsEach) {
    for (const std::size_t index : ranked) {
      select(index);
      times[index] = timeWithin(runner, secondsEach);
    }
    std::ranges::sort(ranked, {}, [&](std::size_t index) { return times[index]; });
  };
  rank(heatSeconds);
  // Short trials are too noisy to tell the best few apart.
  ranked.resize(std::min(count, finalistCount));
  rank(finalSeconds);
  select(ranked.at(0));
}

} // namespace kiln::bench
