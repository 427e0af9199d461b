#include "heap/read_ahead.hpp"

#include <bit>
#include <utility>

namespace kiln::detail {

Interval ReadAhead::widen(Interval wanted, Interval block) {
  const std::size_t step = std::bit_ceil(std::max(least_, taken_ + 1));
  Interval wide = Interval{wanted.begin / step * step, roundUp(wanted.end, step)}.clippedTo(block);
  for (const Interval habit : habits_) {
    if (!habit.clippedTo(wanted).empty()) wide = wide.joinedWith(habit);
  }
  for (const Interval fresh : current_.missing(wide)) taken_ += fresh.size();
  current_.add(wide);
  return wide;
}

void ReadAhead::endRound() {
  // Nothing shows whether the host still uses all that it is given, so it has to ask again.
  constexpr unsigned roundsRemembered = 32;
  if (std::exchange(taken_, 0) == 0) return;
  if (++rounds_ % roundsRemembered == 0) current_.clear();
  habits_.clear();
  for (const Interval now : current_.present({0, SIZE_MAX})) {
    for (const Interval both : last_.present(now)) habits_.push_back(both);
  }
  last_ = std::exchange(current_, {});
}

} // namespace kiln::detail
