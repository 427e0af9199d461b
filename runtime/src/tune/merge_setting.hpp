#pragma once

#include "merge/block_shape.hpp"

namespace kiln::detail {

struct MergeSetting {
  bool isOff = false;
  /// A first launch waits for the model's guess, whether or not that will pay.
  bool isEager = false;
  /// For every launch that can be merged, whatever its size.
  std::optional<BlockShape> shape = std::nullopt;
};

/// As `KILN_MERGE` says, or `overrideMerge`.
const MergeSetting& mergeSetting();

} // namespace kiln::detail
