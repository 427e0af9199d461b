#pragma once

#include "merge/block_shape.hpp"

namespace kiln::detail {

struct MergeSetting {
  bool isOff = false;
  /// For every launch that can be merged, whatever its size.
  std::optional<BlockShape> shape;
};

/// As `KILN_MERGE` says, or `overrideMerge`.
const MergeSetting& mergeSetting();

} // namespace kiln::detail
