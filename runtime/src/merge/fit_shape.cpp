#include "merge/fit_shape.hpp"

#include "merge/passes/specialise.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::detail {

namespace {

void removeStaging(BlockShape& shape) {
  shape.group = {};
  shape.depth = 0;
  shape.crew = 1;
  shape.isDoubleBuffered = false;
}

/// A surplus group repeats a real one in its own copy, where atomics could take another order.
bool canCopyLocals(const ir::Kernel& kernel) {
  return std::ranges::none_of(kernel, [&](const ir::Instruction& each) {
    return each.isAccess() && kernel.arrayOf(each).space == ir::Space::Local &&
           (each.isAtomic() || kernel.arrayOf(each).size == 0);
  });
}

void fitToLaunchGroup(const ir::Kernel& known, const std::array<int, 3>& group, BlockShape& shape) {
  removeStaging(shape);
  shape.group = group;
  shape.isAcross = shape.isAcross && canCopyLocals(known);
  for (std::size_t dim = 0; dim < 3; ++dim) {
    const ir::Range count = known.parameters[std::size_t(known.sizes[dim])].range.value_or(
        ir::Range::of(ir::Type::I64));
    if (!shape.isAcross) {
      shape.run[dim] = std::gcd(shape.run[dim], group[dim]);
    } else if (!count.isExact()) {
      shape.run[dim] = std::gcd(shape.run[dim], int(count.alignment));
    }
  }
  shape.strips = shape.isAcross ? 1 : std::gcd(shape.strips, group[0] / shape.run[0]);
  shape.isAcross = shape.isAcross && shape.items() > 1;
}

void fitStaging(const ir::Kernel& kernel, const Facts& facts, BlockShape& shape) {
  const std::size_t dims = kernel.sizes.size();
  const std::array<int, 3> usualThreads{BlockShape::stripThreads, 4, 1};
  for (std::size_t dim = 0; dim < 3; ++dim) {
    const int side = shape.extents()[dim];
    const int threads =
        shape.group[dim] != 0 ? (shape.group[dim] + side - 1) / side : usualThreads[dim];
    shape.group[dim] = dim < dims ? threads * side : 1;
  }
  const std::vector<ir::Tile> tiles = TilePlanner(kernel, facts).tilesFor(shape);
  if (tiles.empty()) return removeStaging(shape);
  if (std::ranges::all_of(tiles,
                          [](const ir::Tile& tile) { return tile.pattern.loop == ir::none; })) {
    shape.depth = 1;
    shape.isDoubleBuffered = false;
  }
}

} // namespace

BlockShape fitShape(const ir::Kernel& kernel, const Facts& facts, BlockShape shape) {
  for (std::size_t dim = kernel.sizes.size(); dim < 3; ++dim) shape.run[dim] = 1;
  if (!kernel.contains(ir::Op::ExitTest)) shape.unroll = 1;
  shape.isAcross = shape.isAcross && kernel.isGrouped;
  if (kernel.isGrouped) {
    fitToLaunchGroup(facts.declaredIn(kernel), facts.group(), shape);
  } else if (shape.isStaged()) {
    fitStaging(kernel, facts, shape);
  } else {
    removeStaging(shape);
  }
  shape.accumulates = shape.accumulates && !shape.hasGroup() && facts.hasSmallAccumulator();
  return shape;
}

TilePlanner::TilePlanner(const ir::Kernel& kernel, const Facts& facts)
    : known_(facts.declaredIn(kernel)) {
  ir::specialise(known_);
  patterns_ = ir::findPatterns(known_);
}

std::vector<ir::Tile> TilePlanner::tilesFor(const BlockShape& shape) const {
  return shape.isStaged() ? ir::planTiles(known_, patterns_, shape) : std::vector<ir::Tile>();
}

} // namespace kiln::detail
