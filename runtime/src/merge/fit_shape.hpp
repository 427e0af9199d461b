#pragma once

#include "merge/block_shape.hpp"
#include "merge/facts.hpp"
#include "merge/stage/tiles.hpp"

namespace kiln::detail {

/// The nearest shape that this kernel can have, without what would mean nothing for it. For a
/// launch in groups of 6, a block of 4 becomes one of 2.
BlockShape fitShape(const ir::Kernel& kernel, const Facts& facts, BlockShape shape);

/// Says what tiles a kernel would have in one shape after another.
class TilePlanner {
public:
  TilePlanner(const ir::Kernel& kernel, const Facts& facts);

  [[nodiscard]] std::vector<ir::Tile> tilesFor(const BlockShape& shape) const;

private:
  ir::Kernel known_;
  std::vector<ir::Pattern> patterns_;
};

} // namespace kiln::detail
