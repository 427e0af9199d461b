#include "offload/loop_race.hpp"

#include <algorithm>

namespace kiln::detail {

/// The other version may be ten times slower, so a long kernel is in no hurry to try it.
bool LoopRace::Sample::isFull() const {
  return (mostlyPlanned >= 3 && seconds >= 0.02) || (runs >= 6 && seconds >= 5) ||
         (runs >= 16 && seconds >= 0.002);
}

LoopRace::Turn LoopRace::next() {
  if (restingTurns_ >= 1) {
    --restingTurns_;
    return {holder_, false};
  }
  if (!ofHolder_.isFull()) return {holder_, true};
  return {holder_ == Version::Kernel ? Version::Original : Version::Kernel, true};
}

void LoopRace::record(Version version, double seconds, double work, double planning) {
  Sample& sample = version == holder_ ? ofHolder_ : ofChallenger_;
  sample.least = sample.runs++ == 0 ? seconds / work : std::min(sample.least, seconds / work);
  sample.seconds += seconds;
  sample.mostlyPlanned += planning > seconds / 2 ? 1 : 0;
  if (version == holder_) return;

  const bool isHopeless =
      sample.least > 1.3 * ofHolder_.least && (sample.runs >= 2 || seconds > 0.1);
  if (!isHopeless && !sample.isFull()) return;
  const bool wins = sample.least < 0.97 * ofHolder_.least;
  const Sample& winner = wins ? ofChallenger_ : ofHolder_;
  const Sample& loser = wins ? ofHolder_ : ofChallenger_;
  restingTurns_ = patience_ * loser.runs * std::max(loser.least / winner.least - 1, 0.1);
  patience_ *= 2;
  if (wins) holder_ = version;
  ofHolder_ = ofChallenger_ = {};
}

} // namespace kiln::detail
