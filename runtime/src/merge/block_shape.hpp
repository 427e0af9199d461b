// Which items one thread runs, and how.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kiln::detail {

/// In any one dimension. Merged programs count items in an `int`, with room to spare.
inline constexpr std::int64_t longestMergedRange = std::int64_t{1} << 30;

struct BlockShape {
  /// Threads that lie side by side in one strip: a warp. Within a group, a strip is a whole row.
  static constexpr int stripThreads = 32;

  /// Adjacent items in each dimension.
  std::array<int, 3> run{1, 1, 1};
  /// The thread takes this many runs in x, a strip apart, so that a warp's accesses stay adjacent.
  int strips = 1;
  /// Iterations of an innermost loop that run at a time, so that their loads can be joined.
  int unroll = 1;
  /// Whether a test of the ids is assumed even if many warps then hold a block that fails it.
  bool isBold = false;
  /// Whether a group gathers its atomic updates in local memory.
  bool accumulates = false;
  /// The program is the plain variant itself, so everything else is as above.
  bool isPlain = false;
  /// Whether the compiler is told to use all the registers that it likes. NVIDIA's otherwise saves
  /// them by issuing loads late, which only pays if other threads can fill the wait.
  bool isRoomy = false;

  /// The items in a group, if the program is written for just one; or else zeros. A kernel that
  /// uses groups has its launch's, and any other has one only if it is staged.
  std::array<int, 3> group{};
  /// Whether a thread runs the items with one local id in a block of groups, and not neighbours in
  /// one group.
  bool isAcross = false;
  /// If it is not 0, the program is staged, and a tile holds this many iterations of a loop.
  int depth = 0;
  /// The threads in a staged group for each that runs items. All of them move the tiles.
  int crew = 1;
  /// Whether a loop has two of each tile, which saves a barrier.
  bool isDoubleBuffered = false;

  [[nodiscard]] bool hasGroup() const { return group[0] != 0; }
  [[nodiscard]] bool isWithinGroup() const { return hasGroup() && !isAcross; }
  [[nodiscard]] bool isStaged() const { return depth != 0; }
  /// For a shape with a group: the threads that run its items.
  [[nodiscard]] std::array<int, 3> runners() const;
  /// The same, and the rest of their crews, which follow in the last dimension that has several
  /// items.
  [[nodiscard]] std::array<int, 3> threads() const;
  [[nodiscard]] int threadCount() const;

  [[nodiscard]] std::array<int, 3> extents() const { return {run[0] * strips, run[1], run[2]}; }
  [[nodiscard]] int items() const { return run[0] * strips * run[1] * run[2]; }
  /// From the block's first item to its item `index`.
  [[nodiscard]] std::int64_t offsetOf(std::size_t dim, int index) const;
  /// A size that is a multiple of this has only whole blocks. Across groups, sizes count groups.
  [[nodiscard]] std::int64_t tile(std::size_t dim) const;
  /// For so many items.
  [[nodiscard]] std::int64_t threadsFor(std::size_t dim, std::int64_t size) const;

  /// Such as `4x8x1,strips=2,unroll=4,bold,group=128x128x1,stage=8`, where defaults are left out.
  [[nodiscard]] std::string text() const;
  /// The reverse of `text`. `4` and `4x8` will do too.
  static std::optional<BlockShape> parse(std::string_view text);

  friend auto operator<=>(const BlockShape&, const BlockShape&) = default;
};

} // namespace kiln::detail
