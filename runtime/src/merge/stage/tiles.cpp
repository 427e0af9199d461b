#include "merge/stage/tiles.hpp"

#include "ir/analysis/affine.hpp"

#include <algorithm>
#include <bit>

namespace kiln::detail::ir {

namespace {

/// The most that NVIDIA's OpenCL gives a group.
constexpr std::int64_t mostTileBytes = std::int64_t{48} << 10;
/// The next tile waits in registers.
constexpr std::int64_t mostFieldsPerThread = 64;
constexpr std::int64_t bankBytes = 4;

std::int64_t spanOf(const Tile& tile) { return tile.fieldCount() * tile.fieldBytes; }

bool isDense(const Tile& tile) {
  return std::abs(tile.pattern.strides[tile.pattern.axes.front()]) == spanOf(tile);
}

/// Outside a loop nothing is reused or fetched ahead, so only scattered accesses gain.
bool couldGain(const Tile& tile) {
  if (tile.pattern.loop != none) return true;
  const std::int64_t span = spanOf(tile);
  const bool isOneAccess = span <= widestAccess && std::has_single_bit(std::uint64_t(span));
  return isDense(tile) && (tile.pattern.axes.front() != 0 || !isOneAccess);
}

std::int64_t runOf(const Tile& tile, const Array& array) {
  const Pattern& pattern = tile.pattern;
  const std::size_t first = pattern.axes.front();
  const std::int64_t run = widestAccess / tile.fieldBytes;
  const bool isWholeElements = run % tile.fieldCount() == 0 &&
                               pattern.strides[first] == spanOf(tile) &&
                               tile.extents[first] * spanOf(tile) % widestAccess == 0;
  const auto isAligned = [&](std::size_t axis) {
    return (axis == first && isWholeElements) || pattern.strides[axis] % widestAccess == 0;
  };
  return array.isAligned && (isWholeElements || tile.fieldCount() % run == 0) &&
                 pattern.firstOffset % widestAccess == 0 &&
                 std::ranges::all_of(pattern.axes, isAligned)
             ? run
             : 1;
}

/// The least odd multiple of `unit` that holds `bytes`. Rows so far apart start in different banks.
std::int64_t padded(std::int64_t bytes, std::int64_t unit) {
  unit = std::clamp(unit & -unit, bankBytes, widestAccess);
  return ((bytes + unit - 1) / unit | 1) * unit;
}

/// What a thread reads together lies together: an element's fields, or else its adjacent items.
void layOut(Tile& tile, const BlockShape& shape) {
  std::vector<std::size_t> axes = tile.pattern.axes;
  const auto runAlong = [&](std::size_t axis) { return axis < 3 ? shape.run[axis] : 1; };
  const bool hasFields = tile.fieldCount() > 1;
  const auto merged = std::ranges::find_if(axes, [&](auto axis) { return runAlong(axis) > 1; });
  if (!hasFields && merged != axes.end()) std::rotate(axes.begin(), merged, merged + 1);

  const std::size_t row = axes.front();
  const bool warpsCrossRows = row != tile.pattern.axes.front() || (tile.pattern.has(0) && row != 0);
  std::int64_t bytes = spanOf(tile);
  if (hasFields && tile.pattern.has(0)) bytes = padded(bytes, bytes);
  for (const std::size_t axis : axes) {
    tile.pitches[axis] = bytes;
    bytes *= tile.extents[axis];
    if (axis == row && warpsCrossRows && bytes % widestAccess == 0 && !hasFields)
      bytes = padded(bytes, row == iterationAxis ? widestAccess : runAlong(row) * tile.fieldBytes);
  }
  tile.bytes = bytes + modulo(-bytes, widestAccess);
}

} // namespace

std::vector<Tile> planTiles(const Kernel& kernel, const std::vector<Pattern>& patterns,
                            const BlockShape& shape) {
  std::vector<Tile> tiles;
  for (const Pattern& pattern : patterns) {
    const Instruction& access = kernel[pattern.first()];
    Tile tile{pattern, sizeOf(access.type)};
    for (const std::size_t axis : pattern.axes)
      tile.extents[axis] = axis == iterationAxis ? shape.depth : shape.group[axis];
    if (!couldGain(tile)) continue;
    tile.buffers = pattern.loop != none && shape.isDoubleBuffered ? 2 : 1;
    tile.run = runOf(tile, kernel.arrayOf(access));
    layOut(tile, shape);
    tiles.push_back(std::move(tile));
  }
  // The smallest are those that most items share.
  std::ranges::stable_sort(tiles, {}, &Tile::bytes);
  std::int64_t bytes = 0;
  std::int64_t fields = 0;
  const auto isPastRoom = [&](const Tile& tile) {
    bytes += tile.bytes * tile.buffers;
    fields += tile.totalFields();
    return bytes > mostTileBytes || fields > mostFieldsPerThread * shape.threadCount();
  };
  tiles.erase(std::ranges::find_if(tiles, isPastRoom), tiles.end());
  return tiles;
}

} // namespace kiln::detail::ir
