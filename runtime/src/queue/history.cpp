#include "queue/history.hpp"

#include <algorithm>
#include <utility>

namespace kiln::detail {

FusionTrial::Turn FusionTrial::next() const {
  const bool isFused = contest_.next() == fused;
  return {isFused, !isOver_ && (!isFused || hasRunFused_)};
}

bool FusionTrial::record(Turn turn, double secondsPerLaunch) {
  hasRunFused_ |= turn.isFused;
  if (!turn.isTimed) return false;
  double& least = turn.isFused ? fusedSeconds_ : separateSeconds_;
  least = least == 0 ? secondsPerLaunch : std::min(least, secondsPerLaunch);
  return isOver_ = contest_.record(turn.isFused ? fused : separate, secondsPerLaunch).has_value();
}

bool Junction::shouldTry() {
  if (skipsLeft_ == 0) return true;
  --skipsLeft_;
  return false;
}

bool Junction::noteRefused() {
  constexpr int toleratedRefusals = 4;
  constexpr int mostSkips = 256;
  refusals_ = std::min(refusals_ + 1, toleratedRefusals + mostSkips);
  skipsLeft_ = std::max(refusals_ - toleratedRefusals, 0);
  return !std::exchange(wasEverRefused_, true);
}

void HistoryNode::setUseful(Fusions& own, bool isUseful) {
  if (std::exchange(own.isUseful, isUseful) == isUseful) return;
  for (HistoryNode* node = this; node != nullptr; node = node->parent)
    node->useful += isUseful ? 1 : -1;
}

} // namespace kiln::detail
