// Which patterns a shape stages, and how each one's tile lies in local memory.
#pragma once

#include "merge/block_shape.hpp"
#include "merge/stage/patterns.hpp"

namespace kiln::detail::ir {

/// A pattern's elements for one group, and in a loop for `BlockShape::depth` iterations.
struct Tile {
  Pattern pattern;
  std::int64_t fieldBytes = 0;
  /// 1 for what is not an axis of the pattern.
  std::array<std::int64_t, axisCount> extents{1, 1, 1, 1};
  /// In local memory, in bytes. An element's fields lie side by side.
  std::array<std::int64_t, axisCount> pitches{};
  /// Of one buffer.
  std::int64_t bytes = 0;
  int buffers = 1;
  /// The adjacent fields that one thread moves, so that they can become one wide access.
  std::int64_t run = 1;

  [[nodiscard]] std::int64_t fieldCount() const { return std::ssize(pattern.fields); }
  [[nodiscard]] std::int64_t totalFields() const {
    return fieldCount() * extents[0] * extents[1] * extents[2] * extents[iterationAxis];
  }
};

/// Those of the patterns that could gain from a tile, and have room for one.
std::vector<Tile> planTiles(const Kernel& kernel, const std::vector<Pattern>& patterns,
                            const BlockShape& shape);

} // namespace kiln::detail::ir
