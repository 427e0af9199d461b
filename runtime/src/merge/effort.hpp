#pragma once

#include "ir/kernel.hpp"

#include <array>

namespace kiln::detail {

/// How many of a warp's 32 threads may lie side by side in x; the rest follow in y.
inline constexpr std::array<std::size_t, 3> warpWidths{32, 16, 8};

/// An estimate of what one thread does, for choosing between shapes without running them.
struct Effort {
  /// The 128-byte cache lines that a warp's accesses touch, one access at a time.
  struct Traffic {
    double loaded = 0;
    double stored = 0;
    /// Stores go on to the next cache in parts of 32 bytes, however little of one they fill.
    double storedSectors = 0;
    /// The turns that its accesses take at the banks of local memory.
    double local = 0;

    friend bool operator==(const Traffic&, const Traffic&) = default;
  };

  double instructions = 0;
  double loads = 0;
  /// Those of them whose places follow no pattern from one thread to the next.
  double gathers = 0;
  /// For each of `warpWidths`.
  std::array<Traffic, warpWidths.size()> traffic;
  /// How often it has to wait for loads, if those of one straight stretch are issued together.
  double waits = 0;
  /// How often its most repeated instruction runs.
  double longestLoop = 1;
  /// The most words that it holds at once.
  double registers = 0;
  double barriers = 0;
  /// Its group's.
  std::size_t localBytes = 0;

  friend bool operator==(const Effort&, const Effort&) = default;
};

/// An upper bound, but for parameters whose size is not declared.
std::size_t localBytesOf(const ir::Kernel& kernel);

Effort estimateEffort(const ir::Kernel& kernel);

} // namespace kiln::detail
