#include "measure.hpp"

#include "common/sizes.hpp"
#include "common/turns.hpp"
#include "cuda_peers.hpp"
#include "settings.hpp"

#include <algorithm>
#include <stdexcept>

namespace kiln::bench {
namespace {

constexpr double secondsPerTurn = 0.02, warmUpSeconds = 0.03;
constexpr int turnCount = 5;
/// A result that accumulates gathers rounding errors with each launch.
constexpr int mostLaunchesPerTurn = 100;

/// Throws unless the results are those of so many launches since the runner was reset.
void check(const Problem& problem, const std::string& name, Runner& runner, int launches) {
  const int kept = runner.clearsResults() ? 1 : launches;
  for (std::size_t index = 0; index < problem.results.size(); ++index) {
    if (!problem.results[index].isCorrect(runner.read(index), kept)) {
      throw std::runtime_error(name + "'s result is wrong (" + runner.arrangement() + ")");
    }
  }
}

/// A slow kernel gets fewer launches. Each turn has one more, untimed, that wakes the device.
Side sideOf(const Problem& problem, const std::string& name, Runner& runner) {
  runner.reset();
  const int most = isTiny() ? 2 : mostLaunchesPerTurn;
  const int timed = int(std::clamp<double>(secondsPerTurn / runner.launch(2).back(), 1, most));
  return {name, [&problem, name, &runner, timed] {
            runner.reset();
            const Seconds seconds = runner.launch(timed + 1);
            check(problem, name, runner, timed + 1);
            return Seconds(seconds.begin() + 1, seconds.end());
          }};
}

/// Raises the device's clocks, which fall while the host prepares the inputs.
void warmUp(Runner& runner) {
  for (const auto start = Clock::now(); secondsSince(start) < warmUpSeconds;) runner.launch(1);
}

void tune(benchmark::State& state, KilnRunner& kiln) {
  const double limit = tuningLimit();
  kiln.reset();
  const auto start = Clock::now();
  int launches = 0;
  for (; kiln.profile().isTuning && secondsSince(start) < limit; ++launches) kiln.launch(1);
  state.counters["tuning_s"] = launches == 0 ? 0 : secondsSince(start);
  state.counters["tuning_launches"] = launches;
  state.counters["unfinished"] = kiln.profile().isTuning ? 1 : 0;
}

void measure(benchmark::State& state, Contest& contest, int n) {
  auto& [problem, kiln, peers] = contest;
  if (!peers.empty() && !isTiny()) warmUp(*peers[0].runner);
  kiln.reset();
  kiln.launch(1);
  state.counters["build_ms"] =
      std::chrono::duration<double, std::milli>(kiln.profile().compileTime).count();
  state.counters["untuned_us"] = kiln.launch(2).back() * 1e6;
  check(problem, "untuned Kiln", kiln, 3);
  tune(state, kiln);

  std::vector<Side> sides{sideOf(problem, "kiln", kiln)};
  for (const Peer& peer : peers) sides.push_back(sideOf(problem, peer.name, *peer.runner));
  rotate(state, sides);

  std::string label = "n=" + std::to_string(n) + " range=" + describe(problem.range) +
                      " kiln=" + kiln.arrangement();
  for (const Peer& peer : peers) label += ' ' + peer.name + '=' + peer.runner->arrangement();
  state.SetLabel(label);
  if constexpr (isBuiltWithCuda) {
    if (problem.streamedBytes != 0 && !peers.empty() &&
        selectCudaDevice(getDefaultDevice().getName())) {
      state.counters["memcpy_us"] = timeCudaCopy(problem.streamedBytes) * 1e6;
    }
  }
}

} // namespace

void Contest::addPeer(std::string name, std::unique_ptr<Runner> runner) {
  if (runner != nullptr) peers.push_back({std::move(name), std::move(runner)});
}

void addCase(const std::string& name, Size size, void (*prepare)(Contest&, int n)) {
  const auto run = [=](benchmark::State& state) {
    try {
      const int n = isTiny() ? size.tiny : sizeForDevice(size.onGpu, size.onCpu);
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
