#pragma once

#include "support/heap_interface.hpp"
#include "support/interval_set.hpp"

namespace kiln::detail {

/// Decides how much to bring home for one kind of access to one block. A *round* lasts from one
/// launch on the block to the next.
///
/// The amount doubles with what the round has taken so far, in whatever order and on however many
/// threads, so a round has few faults. What both of the last two rounds took comes whole at its
/// first fault. Of a long stretch the host waits only for the part round its fault.
class ReadAhead {
public:
  explicit ReadAhead(std::size_t least) : least_(least) {}

  /// Both are of whole pages.
  Interval widen(Interval wanted, Interval block);
  /// After `widen` has given `wide`: what a host that reads on will want next, if it has read much.
  Interval follow(Interval wide, Interval block);
  void endRound();

  /// A host that reads waits for about this much at a time.
  static constexpr std::size_t longestWait = std::size_t{16} << 20;

private:
  void take(Interval pages);

  std::size_t least_;
  std::size_t taken_ = 0;
  IntervalSet current_;
  IntervalSet last_;
  std::vector<Interval> habits_;
  unsigned rounds_ = 0;
};

} // namespace kiln::detail
