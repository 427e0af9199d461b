// Chooses between kernels and originals where the device has memory of its own. One loop cannot be
// judged alone there: its launch is queued, and moving it moves the data of its neighbours. So all
// loops change sides together, and each is charged the time until the next one starts.
//
// A trial of the originals brings the data home, which is dear. It is held only if launching and
// copying seem to take most of the time, as when every loop is short or the arrays are static,
// and the host could do the work in that time.
#pragma once

#include "offload/loop_race.hpp"

#include <vector>

namespace kiln::detail {

class ProgramRace {
public:
  /// The race's record of one loop. It must outlive the race.
  class Entrant {
    friend ProgramRace;
    struct Total {
      double seconds = 0;
      double work = 0;
    };
    Total asKernel_;
    Total asOriginal_;
    /// The first run of each kind pays for a build, or for moving data, and is not counted.
    bool isWarmKernel_ = false;
    bool isWarmOriginal_ = false;
  };

  /// The most work that the host could do in a second.
  explicit ProgramRace(double hostRate) : hostRate_(hostRate) {}

  /// For a loop that starts at `now`, in seconds.
  Version next(Entrant& loop, double work, double now);
  /// An estimate of what the latest loop spent on launches, transfers and page faults.
  void addOverhead(double seconds);

private:
  enum class Phase : std::uint8_t { Kernels, Settling, Trial, Originals };

  void charge(double seconds);
  void endWindow();
  void endTrial();
  void restart();

  double hostRate_;
  Phase phase_ = Phase::Kernels;
  /// The loops that have been counted as kernels since the last restart.
  std::vector<Entrant*> field_;
  std::size_t untried_ = 0;
  double elapsed_ = 0;
  double overhead_ = 0;
  double work_ = 0;
  double window_ = 0;
  /// Until the next trial of the other side.
  double rest_ = 0;
  double patience_ = 30;

  Entrant* latest_ = nullptr;
  Version latestVersion_ = Version::Kernel;
  double latestWork_ = 0;
  double latestStart_ = 0;
  double latestOverhead_ = 0;
};

} // namespace kiln::detail
