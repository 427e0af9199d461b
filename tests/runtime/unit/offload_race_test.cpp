// The choice between kernels and originals, on a simulated clock.
#include "offload/program_race.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>

namespace kiln::detail {
namespace {

/// The time of many executions, over what the faster version alone would take.
double lossOfLoop(double kernelSeconds, double originalSeconds, int executions) {
  LoopRace race;
  double total = 0;
  for (int count = 0; count < executions; ++count) {
    const auto [version, isTimed] = race.next();
    const double seconds = version == Version::Kernel ? kernelSeconds : originalSeconds;
    if (isTimed) race.record(version, seconds, 1);
    total += seconds;
  }
  return total / executions / std::min(kernelSeconds, originalSeconds);
}

TEST(LoopRace, EndsNearTheFasterVersion) {
  for (const double seconds : {2e-6, 1e-3, 0.5}) {
    for (const double ratio : {1.02, 1.2, 3.0, 20.0}) {
      const int executions = seconds < 1e-3 ? 200'000 : 10'000;
      EXPECT_LT(lossOfLoop(seconds, seconds * ratio, executions), 1.03) << seconds << " " << ratio;
      EXPECT_LT(lossOfLoop(seconds * ratio, seconds, executions), 1.05) << seconds << " " << ratio;
    }
  }
}

TEST(LoopRace, StartsWithTheKernel) { EXPECT_NEAR(lossOfLoop(1e-3, 1, 16), 1, 1e-9); }

TEST(LoopRace, TriesTheOriginalSoonIfTheKernelIsMostlyPlanning) {
  LoopRace race;
  for (int run = 0; run < 3; ++run) race.record(race.next().version, 0.2, 1, 0.19);
  EXPECT_EQ(race.next().version, Version::Original);
}

struct Program {
  /// For one loop, in seconds.
  double kernel;
  double overhead;
  double original;
  /// For moving the data when the side changes.
  double transfer;
  /// In loops a second.
  double hostRate = 1e9;

  /// Runs steps of three loops, and gives the time and how many originals ran.
  [[nodiscard]] std::pair<double, int> run(int steps) const {
    ProgramRace race(hostRate);
    std::array<ProgramRace::Entrant, 3> loops;
    double now = 0;
    int originals = 0;
    Version last = Version::Kernel;
    for (int step = 0; step < steps; ++step) {
      for (ProgramRace::Entrant& loop : loops) {
        const Version version = race.next(loop, 1, now);
        now += (version == Version::Kernel ? kernel : original) + (version != last ? transfer : 0);
        version == Version::Kernel ? race.addOverhead(overhead) : void(++originals);
        last = version;
      }
    }
    return {now, originals};
  }
};

TEST(ProgramRace, LeavesABusyDeviceAlone) {
  EXPECT_EQ((Program{1e-3, 1e-5, 1e-4, 0.05}.run(10'000).second), 0);
}

TEST(ProgramRace, HoldsNoTrialThatTheHostCannotWin) {
  EXPECT_EQ((Program{1e-5, 1e-5, 1e-4, 0.05, 2e4}.run(100'000).second), 0);
}

TEST(ProgramRace, TakesShortLoopsBackToTheHost) {
  constexpr int steps = 2'000'000;
  EXPECT_LT((Program{1e-5, 1e-5, 2e-6, 1e-3}.run(steps).first), 1.05 * steps * 3 * 2e-6);
}

TEST(ProgramRace, SeldomRepeatsALostTrial) {
  constexpr int steps = 500'000;
  const auto [seconds, originals] = Program{1.5e-5, 1e-5, 1e-4, 0.02}.run(steps);
  EXPECT_GT(originals, 0);
  EXPECT_LT(seconds, 1.03 * steps * 3 * 1.5e-5);
}

} // namespace
} // namespace kiln::detail
