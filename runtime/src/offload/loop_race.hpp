// Chooses between a loop's kernel and its original where both use the same memory, so that each
// execution's time is its own. The version in use is timed, then the other, and the faster one runs
// untimed until the time that the slower one lost is a small share of the whole.
#pragma once

#include <cstdint>

namespace kiln::detail {

enum class Version : std::uint8_t { Kernel, Original };

class LoopRace {
public:
  struct Turn {
    Version version;
    bool isTimed;
  };
  Turn next();
  /// For a turn that was timed. Any unit of work will do. `planning` is the part of its time in
  /// which no item ran.
  void record(Version version, double seconds, double work, double planning = 0);

private:
  struct Sample {
    int runs = 0;
    int mostlyPlanned = 0;
    double seconds = 0;
    /// For a unit of work. Noise, page faults and builds only add to a time.
    double least = 0;

    [[nodiscard]] bool isFull() const;
  };

  Version holder_ = Version::Kernel;
  Sample ofHolder_;
  Sample ofChallenger_;
  double restingTurns_ = 0;
  double patience_ = 50;
};

} // namespace kiln::detail
