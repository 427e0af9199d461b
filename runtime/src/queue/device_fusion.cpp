#include "queue/device_fusion.hpp"

#include "queue/fused_program.hpp"
#include "queue/fusion_run.hpp"
#include "support/log.hpp"
#include "tune/background.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

constexpr std::size_t mostFusedPrograms = 4;

/// A guess at what fusing this run would have saved.
double secondsToSave(const Sequence& sequence) {
  const bool isCpu = sequence.device().kind == DeviceKind::Cpu;
  const double secondsPerLaunch = isCpu ? 10e-6 : 4e-6;
  const double bytesPerSecond = isCpu ? 50e9 : 2e12;
  return double(sequence.wholeLength() - 1) * secondsPerLaunch +
         double(sequence.sharedBytes()) / bytesPerSecond;
}

/// In all the fused programs' builds so far.
constinit std::atomic<double> secondsSpent{0};

/// A build takes processor time, can delay an exit, and on NVIDIA holds up launches. On a CPU it
/// takes that time from the kernels. In a program of many sequences, those that save most go first.
double secondsBeforeFusing(const DeviceInfo& device) {
  return device.kind == DeviceKind::Cpu ? 20e-3 : 0.5e-3 + secondsSpent / 20;
}

FusedProgram* findProgram(const Sequence& sequence) {
  const std::vector<FusedProgram*>& programs = sequence.fusions().programs;
  if (programs.empty()) return nullptr;
  const std::vector<bool> abandoned = sequence.abandoned();
  const auto found = std::ranges::find_if(programs, [&](const FusedProgram* program) {
    return program->plan().holdsFor(sequence.arguments(), abandoned);
  });
  return found != programs.end() ? *found : nullptr;
}

/// Sends the whole iterations as one kernel, or says that it could not.
bool trySendFused(const Sequence& sequence, FusedProgram& program,
                  std::span<const Dispatch> launches, bool mayMeasure) {
  bool hasStarted = false;
  try {
    DeviceMemory table;
    std::optional<Dispatch> fused = program.dispatchFor(sequence, launches.back(), table);
    if (!fused) return false;
    fused->losses = launches.front().losses;
    fused->reportsLate = std::ranges::any_of(launches, &Dispatch::reportsLate);
    mayMeasure ? fused->sendAndMeasure(hasStarted) : fused->send(hasStarted);
  } catch (const DeviceError& error) {
    if (hasStarted) throw;
    logDebug("the driver refused the fusion of ", sequence.describe(), ": ", error.what());
  }
  return hasStarted;
}

/// Drivers allocate lazily, so a launch may be the one to find that the pool holds too much.
void sendAlone(const Dispatch& launch, bool mayMeasure) {
  for (bool hasStarted = false;;) {
    try {
      mayMeasure ? launch.sendAndMeasure(hasStarted) : launch.send(hasStarted);
      return;
    } catch (const ClError& error) {
      if (hasStarted || !error.isOutOfMemory() || !launch.context->pool().trim()) throw;
    }
  }
}

} // namespace

void learnOnDevice(Context& context, const Sequence& sequence) {
  Fusions& fusions = sequence.fusions();
  const bool isForced = fuseSetting() == FuseSetting::Always;
  if (sequence.wholeLength() < 2 || (fusions.trial.isLost() && !isForced)) return;
  if (const FusedProgram* program = findProgram(sequence)) {
    if (program->isReady() && !isForced) sequence.node().setUseful(fusions, true);
    return;
  }
  if (fusions.programs.size() >= mostFusedPrograms && !isForced) return;

  if (!fusions.wanted)
    fusions.wanted.emplace(sequence.parts(), sequence.arrays().size(), sequence.iterations() > 1);
  fusions.wanted->widenFor(sequence.arguments(), sequence.abandoned());
  fusions.credit += secondsToSave(sequence);
  fusions.recurrences += sequence.iterations();
  if (!isForced &&
      (fusions.recurrences < 3 || fusions.credit < secondsBeforeFusing(context.device())))
    return;

  fusions.credit = 0;
  fusions.recurrences = 0;
  FusedProgram* const program =
      fusions.programs.emplace_back(new FusedProgram(context, sequence, *fusions.wanted));
  if (isForced) {
    program->build();
  } else {
    constexpr double guess = 0.1;
    secondsSpent += guess;
    const auto build = [program] {
      const auto start = steadyNow();
      program->build();
      secondsSpent += std::chrono::duration<double>(steadyNow() - start).count() - guess;
    };
    buildInBackground(build, Urgency::First);
  }
}

bool awaitsDeadArrays(const Sequence& sequence) {
  return std::ranges::any_of(sequence.fusions().programs, [](const FusedProgram* program) {
    return std::ranges::count(program->plan().isDead, true) != 0;
  });
}

void sendToDevice(const Sequence& sequence, std::span<const Dispatch> launches) noexcept {
  Backlog& backlog = launches.front().context->backlog();
  std::size_t sent = 0;
  const auto sendUpTo = [&](std::size_t end, bool mayMeasure) {
    for (; sent < end; ++sent) sendAlone(launches[sent], mayMeasure);
  };
  try {
    FusedProgram* const program = findProgram(sequence);
    if (program != nullptr && program->isReady()) {
      const std::size_t whole = sequence.wholeLength();
      runWithTrial(sequence, [&](FusionTrial::Turn turn) {
        FusionRun run;
        const auto send = [&] {
          run.wasFused = turn.isFused &&
                         trySendFused(sequence, *program, launches.first(whole), !turn.isTimed);
          if (run.wasFused) sent = whole;
          sendUpTo(whole, !turn.isTimed);
        };
        if (turn.isTimed) {
          run.time = timeOnIdleDevice(*launches.front().context, sequence.describe(), send);
        } else {
          send();
        }
        return run;
      });
    }
    sendUpTo(launches.size(), true);
  } catch (const std::exception& error) {
    const Backlog::Mark lost = backlog.addLost(launches[sent].describeFailure(error));
    for (const Dispatch& launch : launches.subspan(sent)) launch.noteQueued(lost);
  }
}

} // namespace kiln::detail
