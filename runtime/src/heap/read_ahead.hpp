#pragma once

#include "support/heap_interface.hpp"
#include "support/interval_set.hpp"

namespace kiln::detail {

/// Decides how much to bring home for one kind of access to one block. A *round* lasts from one
/// launch on the block to the next.
///
/// The amount doubles with what the round has taken so far, in whatever order and on however many
/// threads, so a round has few faults. What both of the last two rounds took comes whole at its
/// first fault.
class ReadAhead {
public:
  explicit ReadAhead(std::size_t least) : least_(least) {}

  /// Both are of whole pages.
  Interval widen(Interval wanted, Interval block);
  void endRound();

private:
  std::size_t least_;
  std::size_t taken_ = 0;
  IntervalSet current_;
  IntervalSet last_;
  std::vector<Interval> habits_;
  unsigned rounds_ = 0;
};

} // namespace kiln::detail
