#include "measure.hpp"

#include "common/sizes.hpp"
#include "common/turns.hpp"
#include "cuda_peers.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <stdexcept>

namespace kiln::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double secondsPerTurn = 0.01, warmUpSeconds = 0.03;
constexpr int turnCount = 3, mostLaunchesPerTurn = 9;

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double tuningLimit() {
  const char* const text = std::getenv("KILN_SUITE_TUNING_SECONDS");
  if (text == nullptr) return 20;
  char* end = nullptr;
  const double seconds = std::strtod(text, &end);
  if (end == text || *end != '\0' || !(seconds >= 0)) {
    throw std::runtime_error("KILN_SUITE_TUNING_SECONDS is not a number of seconds");
  }
  return seconds;
}

Seconds launchAndCheck(const Problem& problem, const std::string& name, Runner& runner, int count) {
  runner.reset();
  Seconds seconds = runner.launch(count);
  for (std::size_t index = 0; index < problem.results.size(); ++index) {
    if (!problem.results[index].isCorrect(runner.read(index), count)) {
      throw std::runtime_error(name + "'s result is wrong (" + runner.arrangement() + ")");
    }
  }
  return seconds;
}

/// A slow kernel gets fewer launches. Each turn has one more, untimed, that wakes the device.
Side sideOf(const Problem& problem, const std::string& name, Runner& runner) {
  const int timed =
      int(std::clamp<double>(secondsPerTurn / runner.launch(1)[0], 1, mostLaunchesPerTurn));
  return {name, [&problem, name, &runner, timed] {
            const Seconds seconds = launchAndCheck(problem, name, runner, timed + 1);
            return Seconds(seconds.begin() + 1, seconds.end());
          }};
}

/// Raises the device's clocks, which fall while the host prepares the inputs.
void warmUp(Runner& runner) {
  for (const auto start = Clock::now(); secondsSince(start) < warmUpSeconds;) runner.launch(1);
}

void tune(benchmark::State& state, KilnRunner& kiln) {
  const double limit = tuningLimit();
  const auto start = Clock::now();
  int launches = 0;
  for (; kiln.profile().isTuning && secondsSince(start) < limit; ++launches) kiln.launch(1);
  state.counters["tuning_s"] = launches == 0 ? 0 : secondsSince(start);
  state.counters["tuning_launches"] = launches;
  state.counters["unfinished"] = kiln.profile().isTuning ? 1 : 0;
}

void measure(benchmark::State& state, Contest& contest, int n) {
  auto& [problem, kiln, peers] = contest;
  if (!peers.empty()) warmUp(*peers[0].runner);
  state.counters["first_us"] = launchAndCheck(problem, "the first launch", kiln, 1)[0] * 1e6;
  state.counters["build_ms"] =
      std::chrono::duration<double, std::milli>(kiln.profile().compileTime).count();
  tune(state, kiln);

  std::vector<Side> sides{sideOf(problem, "kiln", kiln)};
  for (const Peer& peer : peers) sides.push_back(sideOf(problem, peer.name, *peer.runner));
  const Seconds medians = rotate(state, sides);

  std::string label =
      "n=" + std::to_string(n) + " range=" + describe(problem.range) + ' ' + kiln.arrangement();
  if (!peers.empty()) {
    state.counters["speed"] = medians[1] / medians[0];
    label += ' ' + peers[0].runner->arrangement();
  }
  state.SetLabel(label);
  if constexpr (isBuiltWithCuda) {
    if (problem.streamedBytes != 0 && selectCudaDevice(getDefaultDevice().getName())) {
      state.counters["memcpy_us"] = timeCudaCopy(problem.streamedBytes) * 1e6;
    }
  }
}

} // namespace

void addCase(const std::string& name, Size size, void (*prepare)(Contest&, int n)) {
  const auto run = [=](benchmark::State& state) {
    try {
      const bool isTiny = std::getenv("KILN_SUITE_TINY") != nullptr;
      const int n = isTiny ? size.tiny : sizeForDevice(size.onGpu, size.onCpu);
      Contest contest;
      prepare(contest, n);
      measure(state, contest, n);
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->Iterations(turnCount)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

} // namespace kiln::bench
