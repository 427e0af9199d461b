#pragma once

#include "merge/listing.hpp"

namespace kiln::detail {

/// An estimate of what one thread does, for choosing between shapes without running them.
struct Effort {
  double instructions = 0;
  /// Passes through a GPU's first-level cache, for a warp: one for each 128 bytes that it touches.
  double cachePasses = 0;
  /// The 32-byte sectors that a warp's stores and atomics touch.
  double storedSectors = 0;
  /// How often it has to wait for loads, if those of one straight stretch are issued together.
  double waits = 0;
  /// The words that it keeps from one round of a loop to the next.
  double carriedWords = 0;
  double lines = 0;
};

Effort estimateEffort(const Listing& listing);

} // namespace kiln::detail
