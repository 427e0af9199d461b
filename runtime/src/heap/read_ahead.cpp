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
  take(wide);
  return wide;
}

Interval ReadAhead::follow(Interval wide, Interval block) {
  if (taken_ < longestWait / 4) return {0, 0};
  const Interval next = Interval{wide.end, wide.end + 3 * taken_}.clippedTo(block);
  take(next);
  return next;
}

void ReadAhead::take(Interval pages) {
  for (const Interval fresh : current_.missing(pages)) taken_ += fresh.size();
  current_.add(pages);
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
