#include "tune/shapes.hpp"

#include "merge/fit_shape.hpp"

#include <algorithm>
#include <span>

namespace kiln::detail {

namespace {

constexpr std::size_t threadsToFillUnit = 1024;

/// A larger block has more to do in each iteration, so it needs fewer at a time.
int usualUnroll(int items) { return items >= 32 ? 4 : items >= 4 ? 8 : 16; }

bool fitsRange(const Workload& workload, const BlockShape& shape) {
  return std::ranges::all_of(std::array{0U, 1U, 2U}, [&](std::size_t dim) {
    return std::size_t(shape.tile(dim) * (shape.isAcross ? shape.group[dim] : 1)) <=
           workload.size[dim];
  });
}

/// Merging within a group must not leave part of a warp idle.
bool fillsWarps(const Workload& workload, const BlockShape& shape) {
  return !shape.isWithinGroup() || shape.items() == 1 ||
         std::size_t(shape.threadCount()) >= workload.device.traits.warpWidth;
}

/// In one dimension, few items with a large crew suit a short range with long loops.
constexpr auto stagedRows = std::to_array<BlockShape>({
    {.group = {16, 1, 1}, .depth = 256, .crew = 8},
    {.group = {32, 1, 1}, .depth = 256, .crew = 8},
    {.group = {64, 1, 1}, .depth = 128, .crew = 4},
    {.group = {128, 1, 1}, .depth = 256},
    {.run = {4, 1, 1}, .group = {512, 1, 1}, .depth = 256},
});

/// In more, large blocks reuse what loops read. A transposed tile is long in the direction in which
/// it is stored, as the ends of unaligned rows fill only part of a cache line.
constexpr auto stagedAreas = std::to_array<BlockShape>({
    {.run = {4, 8, 1}, .strips = 2, .group = {128, 128, 1}, .depth = 16, .isDoubleBuffered = true},
    {.run = {2, 8, 1}, .strips = 2, .group = {64, 128, 1}, .depth = 16, .isDoubleBuffered = true},
    {.run = {4, 4, 1}, .group = {64, 64, 1}, .depth = 16, .isDoubleBuffered = true},
    {.run = {2, 2, 1}, .group = {32, 32, 1}, .depth = 32, .isDoubleBuffered = true},
    {.run = {1, 1, 1}, .group = {16, 16, 1}, .depth = 64, .isDoubleBuffered = true},
    {.run = {1, 16, 1}, .group = {32, 128, 1}, .depth = 8},
    {.run = {1, 4, 1}, .strips = 4, .group = {128, 32, 1}, .depth = 8},
    {.run = {1, 1, 1}, .group = {128, 1, 1}, .depth = 32},
});

/// Halves the depth until there is room for as many tiles as at a small one. Says if there are any.
bool makeRoomForTiles(const TilePlanner& planner, BlockShape& shape) {
  BlockShape shallow = shape;
  shallow.depth = std::max(shape.depth / 8, 4);
  const std::size_t most = planner.tilesFor(shallow).size();
  while (planner.tilesFor(shape).size() < most) shape.depth /= 2;
  return most != 0;
}

} // namespace

std::set<BlockShape> shapesOf(const Workload& workload, int items) {
  // Adjacent items in x, and strips of them.
  constexpr std::array<std::pair<int, int>, 9> rows{
      {{1, 1}, {2, 1}, {4, 1}, {8, 1}, {16, 1}, {1, 2}, {1, 4}, {1, 8}, {4, 2}}};
  constexpr int tallest = 16;
  // A program that accumulates cannot be sliced.
  const bool mayAccumulate =
      !workload.device.traits.hasWatchdog || !workload.kernel.contains(ir::Op::Loop);
  std::set<BlockShape> shapes;
  const auto add = [&](const BlockShape& wanted) {
    const BlockShape shape = fitShape(workload.kernel, workload.facts, wanted);
    if (shape.items() == items && fitsRange(workload, shape) && fillsWarps(workload, shape))
      shapes.insert(shape);
  };
  for (const auto& [run, strips] : rows) {
    for (const int depth : {1, 2, 4}) {
      BlockShape shape{.run = {run, items / (run * strips * depth), depth},
                       .strips = strips,
                       .unroll = usualUnroll(items),
                       .accumulates = mayAccumulate};
      if (shape.run[1] == 0 || shape.run[1] > tallest) continue;
      add(shape);
      shape.isAcross = true;
      if (workload.kernel.isGrouped) add(shape);
    }
  }
  return shapes;
}

std::set<BlockShape> stagedShapes(const Workload& workload) {
  std::set<BlockShape> shapes;
  // A CPU's local memory is only more of its cache.
  if (workload.kernel.isGrouped || workload.device.kind == DeviceKind::Cpu) return shapes;
  const TilePlanner planner(workload.kernel, workload.facts);
  using Shapes = std::span<const BlockShape>;
  for (BlockShape wanted :
       workload.kernel.sizes.size() == 1 ? Shapes(stagedRows) : Shapes(stagedAreas)) {
    wanted.unroll = usualUnroll(wanted.items());
    const bool needsCrew = workload.size[0] * std::size_t(wanted.crew) <=
                           threadsToFillUnit * std::size_t(workload.device.computeUnits);
    if (!fitsRange(workload, wanted) || (wanted.crew > 1 && !needsCrew) ||
        std::size_t(wanted.threadCount()) > workload.device.maxGroupSize ||
        !makeRoomForTiles(planner, wanted))
      continue;
    const BlockShape shape = fitShape(workload.kernel, workload.facts, wanted);
    if (shape.depth > (shape.crew > 1 ? 1 : 0)) shapes.insert(shape);
  }
  return shapes;
}

} // namespace kiln::detail
