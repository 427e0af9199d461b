#include "queue/pool_fusion.hpp"

#include "queue/fusion_run.hpp"
#include "support/statistics.hpp"
#include "support/trace.hpp"

namespace kiln::detail {

void learnOnPool(const Sequence& sequence) {
  Fusions& fusions = sequence.fusions();
  if (sequence.wholeLength() < 2 || fusions.trial.isLost()) return;
  fusions.recurrences += sequence.iterations();
  if (fusions.recurrences >= 3) sequence.node().setUseful(fusions, true);
}

void runOnPool(const Sequence& sequence, std::span<const LaneLaunch> launches) noexcept {
  std::size_t done = 0;
  if (sequence.wholeLength() > 1 &&
      (sequence.fusions().isUseful || fuseSetting() == FuseSetting::Always)) {
    done = sequence.wholeLength();
    std::size_t bytes = 0;
    for (const Operand& array : sequence.arrays()) bytes += array.size;
    runWithTrial(sequence, [&](FusionTrial::Turn turn) {
      return FusionRun{turn.isFused, timeKernel(sequence.describe(), sequence.device().name, [&] {
                         if (turn.isFused) return runInTiles(launches.first(done), bytes);
                         for (const LaneLaunch& launch : launches.first(done)) runAlone(launch);
                       })};
    });
  }
  for (const LaneLaunch& launch : launches.subspan(done)) {
    const auto time = timeKernel(launch.name, sequence.device().name, [&] { runAlone(launch); });
    countUsage(launch.name, sequence.device().name, {.time = time});
  }
}

} // namespace kiln::detail
