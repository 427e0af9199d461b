#pragma once

#include "merge/block_shape.hpp"
#include "merge/facts.hpp"

namespace kiln::detail {

/// The nearest shape that this kernel can have, without what would mean nothing for it. For a
/// launch in groups of 6, a block of 4 becomes one of 2.
BlockShape fitShape(const ir::Kernel& kernel, const Facts& facts, BlockShape shape);

/// How many tiles a fitted shape has.
std::size_t countTiles(const ir::Kernel& kernel, const Facts& facts, const BlockShape& shape);

} // namespace kiln::detail
