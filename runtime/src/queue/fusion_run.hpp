// What every kind of device does round one run of a sequence that could be fused.
#pragma once

#include "queue/fuse_setting.hpp"
#include "queue/sequence.hpp"
#include "support/settings.hpp"

#include <chrono>

namespace kiln::detail {

struct FusionRun {
  bool wasFused = false;
  /// 0 unless the turn was timed.
  std::chrono::duration<double> time{};
};

/// Tells the trial, the log and the statistics. `turn` is the trial's.
void recordRun(const Sequence& sequence, std::optional<FusionTrial::Turn> turn,
               const FusionRun& run);

/// Calls `run`, which runs the sequence's whole iterations as the turn says, and gives a
/// `FusionRun`.
template <class Run>
void runWithTrial(const Sequence& sequence, const Run& run) {
  std::optional<FusionTrial::Turn> turn;
  if (fuseSetting() != FuseSetting::Always) turn = sequence.fusions().trial.next();
  FusionTrial::Turn given = turn.value_or(FusionTrial::Turn{true, false});
  given.isTimed |= settings().timesEveryLaunch();
  recordRun(sequence, turn, run(given));
}

} // namespace kiln::detail
