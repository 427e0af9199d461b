#include "offload/program_race.hpp"

#include "launch/openmp_guests.hpp"

#include <utility>

namespace kiln::detail {

namespace {

constexpr double shortestWindow = 0.1;
/// Until then, the device's threads slow OpenMP's down.
constexpr double settlingTime = std::chrono::duration<double>(longestStayOfGuests).count();

} // namespace

Version ProgramRace::next(Entrant& loop, double work, double now) {
  if (latest_ != nullptr) charge(now - latestStart_);
  if (phase_ == Phase::Kernels && elapsed_ >= shortestWindow) {
    endWindow();
  } else if (phase_ == Phase::Settling && elapsed_ >= settlingTime) {
    phase_ = Phase::Trial;
    elapsed_ = 0;
  } else if (phase_ == Phase::Trial &&
             (elapsed_ >= window_ || (untried_ == 0 && elapsed_ >= window_ / 10))) {
    endTrial();
  } else if (phase_ == Phase::Originals && elapsed_ >= rest_) {
    rest_ = 0;
    for (Entrant* each : field_) each->isWarmKernel_ = false;
    restart();
  }
  latest_ = &loop;
  latestWork_ = work;
  latestStart_ = now;
  // A loop that was not in the window may be of another kind altogether.
  latestVersion_ =
      phase_ != Phase::Kernels && loop.asKernel_.work != 0 ? Version::Original : Version::Kernel;
  return latestVersion_;
}

void ProgramRace::addOverhead(double seconds) { latestOverhead_ += seconds; }

void ProgramRace::charge(double seconds) {
  const double overhead = std::exchange(latestOverhead_, 0);
  Entrant& loop = *latest_;
  if (phase_ == Phase::Kernels) {
    if (!std::exchange(loop.isWarmKernel_, true)) return;
    if (loop.asKernel_.work == 0) field_.push_back(&loop);
    loop.asKernel_.seconds += seconds;
    loop.asKernel_.work += latestWork_;
    overhead_ += overhead;
    work_ += latestWork_;
  } else if (phase_ == Phase::Trial && latestVersion_ == Version::Original &&
             std::exchange(loop.isWarmOriginal_, true)) {
    if (loop.asOriginal_.work == 0) --untried_;
    loop.asOriginal_.seconds += seconds;
    loop.asOriginal_.work += latestWork_;
  }
  elapsed_ += seconds;
}

void ProgramRace::endWindow() {
  rest_ -= elapsed_;
  if (rest_ > 0 || overhead_ < elapsed_ / 2 || work_ / hostRate_ > elapsed_) return restart();
  phase_ = Phase::Settling;
  untried_ = field_.size();
  // Each loop needs two runs.
  window_ = 2 * std::exchange(elapsed_, 0);
}

void ProgramRace::endTrial() {
  double asKernels = 0;
  double asOriginals = 0;
  for (const Entrant* loop : field_) {
    asKernels += loop->asKernel_.seconds;
    asOriginals += loop->asOriginal_.work == 0
                       ? 2 * loop->asKernel_.seconds
                       : loop->asOriginal_.seconds / loop->asOriginal_.work * loop->asKernel_.work;
  }
  const bool originalsWin = asOriginals < 0.95 * asKernels;
  rest_ = patience_ * (settlingTime + (originalsWin ? asKernels : elapsed_));
  patience_ *= 2;
  if (!originalsWin) return restart();
  phase_ = Phase::Originals;
  elapsed_ = 0;
}

void ProgramRace::restart() {
  for (Entrant* loop : field_) {
    loop->asKernel_ = loop->asOriginal_ = {};
    loop->isWarmOriginal_ = false;
  }
  field_.clear();
  phase_ = Phase::Kernels;
  elapsed_ = overhead_ = work_ = 0;
}

} // namespace kiln::detail
