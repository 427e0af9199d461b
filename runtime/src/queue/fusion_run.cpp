#include "queue/fusion_run.hpp"

#include "support/log.hpp"
#include "support/statistics.hpp"

#include <utility>

namespace kiln::detail {

void recordRun(const Sequence& sequence, std::optional<FusionTrial::Turn> turn,
               const FusionRun& run) {
  Fusions& fusions = sequence.fusions();
  if (run.wasFused) {
    countFusedLaunches(sequence.wholeLength());
    if (!std::exchange(fusions.wasLogged, true))
      logDebug("fused ", sequence.describe(), " on ", sequence.device().name);
  }
  if (settings().printsStatistics) {
    const std::vector<const FusibleKernel*> kernels = sequence.kernels();
    for (const FusibleKernel* kernel : kernels) {
      countUsage(kernel->name, sequence.device().name,
                 {.fused = run.wasFused ? sequence.iterations() : 0,
                  .time = std::chrono::duration_cast<std::chrono::nanoseconds>(run.time /
                                                                               kernels.size())});
    }
  }
  FusionTrial& trial = fusions.trial;
  if (!turn || !trial.record(*turn, run.time.count() / double(sequence.wholeLength()))) return;
  logDebug(sequence.describe(), trial.isLost() ? " will not be fused" : " stays fused",
           ": a launch took ", std::int64_t(trial.fusedSeconds() * 1e9), " ns fused, and ",
           std::int64_t(trial.separateSeconds() * 1e9), " ns alone");
  sequence.node().setUseful(fusions, !trial.isLost());
}

} // namespace kiln::detail
