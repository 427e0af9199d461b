// Fusion on the thread pool, which has no compiler: a thread takes a tile of the range through all
// of a sequence's launches, while the tile's data is in its cache. The threads meet once, not after
// each launch.
#pragma once

#include "cpu/lane_launch.hpp"
#include "queue/sequence.hpp"

namespace kiln::detail {

/// For a sequence that has ended.
void learnOnPool(const Sequence& sequence);

/// `launches` are all of the sequence's.
void runOnPool(const Sequence& sequence, std::span<const LaneLaunch> launches) noexcept;

} // namespace kiln::detail
