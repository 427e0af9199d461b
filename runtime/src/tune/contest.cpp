#include "tune/contest.hpp"

#include <algorithm>
#include <array>

namespace kiln::detail {

namespace {

/// After each turn, how much slower than the leader a challenger may be and go on. Its first
/// launch may include loading its program. At the end it must be clearly the faster.
constexpr std::array tolerances{4.0, 1.15, 1.05, 0.99};

} // namespace

void Contest::challenge(std::size_t entrant) {
  challenger_ = entrant;
  leaderTimes_.clear();
  challengerTimes_.clear();
}

std::size_t Contest::next() const {
  return challenger_ && leaderTimes_.size() > challengerTimes_.size() ? *challenger_ : leader_;
}

std::optional<Contest::Verdict> Contest::record(std::size_t entrant, double seconds) {
  // A launch on another thread may have had this turn, or belong to an earlier challenge.
  if (!challenger_ || entrant != next()) return std::nullopt;
  (entrant == leader_ ? leaderTimes_ : challengerTimes_).push_back(seconds);
  if (entrant == leader_) return std::nullopt;

  // Noise only ever adds time.
  const Verdict verdict{entrant, std::ranges::min(challengerTimes_),
                        std::ranges::min(leaderTimes_)};
  constexpr double loadingSeconds = 1e-3;
  const double allowance = challengerTimes_.size() == 1 ? loadingSeconds : 0;
  const bool survives = verdict.challengerSeconds - allowance <
                        tolerances.at(challengerTimes_.size() - 1) * verdict.leaderSeconds;
  if (survives && challengerTimes_.size() < tolerances.size()) return std::nullopt;
  if (survives) leader_ = entrant;
  challenger_.reset();
  return verdict;
}

} // namespace kiln::detail
