#include "cpu/lane_launch.hpp"

#include "cpu/simd_walk.hpp"
#include "cpu/work_shares.hpp"
#include "support/interval.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// A tile's data should stay in a core's level-2 cache.
constexpr std::size_t tileBytes = std::size_t{128} << 10;
/// Every routine's block divides these, so only the range's own edges have leftovers.
constexpr Triple tileUnit{128, 8, 1};

/// Private memory for each thread.
class Scratch {
public:
  Scratch(std::size_t bytes, int threads)
      : linesEach_((bytes + sizeof(Line) - 1) / sizeof(Line)),
        lines_(linesEach_ * std::size_t(threads)) {}

  std::byte* of(int thread) {
    return reinterpret_cast<std::byte*>(lines_.data() + linesEach_ * std::size_t(thread));
  }

private:
  struct alignas(128) Line {
    std::array<std::byte, 128> bytes;
  };

  std::size_t linesEach_;
  std::vector<Line> lines_;
};

/// Rows as long as the budget allows, and then as many of them.
Triple tileFor(const Triple& size, std::size_t bytes, int threads) {
  const std::int64_t items = size[0] * size[1] * size[2];
  std::int64_t budget =
      std::min(items / std::int64_t(bytes / tileBytes + 1), (items + threads - 1) / threads);
  // Items that each reach much memory mostly take a column, and are fastest in long rows.
  budget = std::max(budget, std::min<std::int64_t>(items / threads, 1024));
  Triple tile{};
  for (std::size_t dim = 0; dim < 3; ++dim) {
    tile[dim] =
        std::min(size[dim], std::int64_t(roundUp(std::size_t(std::max<std::int64_t>(budget, 1)),
                                                 std::size_t(tileUnit[dim]))));
    budget /= tile[dim];
  }
  return tile;
}

} // namespace

void runAlone(const LaneLaunch& launch) {
  const BlockWalk walk(launch.program, launch.size, launch.threads);
  WorkShares shares(walk.units(), launch.threads);
  Scratch scratch(walk.scratchBytes(), shares.threads());
  shares.run([&](WorkShares::Cursor cursor) noexcept {
    const FloatScope scope(launch.environment);
    SimdCall call{};
    call.arguments = launch.arguments.data();
    call.scratch = scratch.of(cursor.thread());
    call.streams = launch.streams ? 1 : 0;
    while (cursor.advance()) walk.run(call, cursor.begin, cursor.end);
    if (launch.streams) finishStreaming();
  });
}

void runInTiles(std::span<const LaneLaunch> launches, std::size_t bytes) {
  const Triple& size = launches.front().size;
  std::vector<BlockWalk> walks;
  walks.reserve(launches.size());
  std::size_t scratchBytes = 0;
  int threads = 0;
  for (const LaneLaunch& launch : launches) {
    scratchBytes =
        std::max(scratchBytes, walks.emplace_back(launch.program, size, 1).scratchBytes());
    threads += launch.threads;
  }
  // Launches that repay one thread each may repay more together.
  threads = std::clamp(threads - int(launches.size()) / 2, 1, ThreadPool::size());

  const Triple tile = tileFor(size, bytes, threads);
  Triple counts{};
  for (std::size_t dim = 0; dim < 3; ++dim) counts[dim] = (size[dim] + tile[dim] - 1) / tile[dim];
  WorkShares shares(counts[0] * counts[1] * counts[2], threads);
  Scratch scratch(scratchBytes, shares.threads());
  const auto runTile = [&](SimdCall& call, std::int64_t number) {
    Triple begin{};
    Triple end{};
    for (std::size_t dim = 0; dim < 3; number /= counts[dim++]) {
      begin[dim] = number % counts[dim] * tile[dim];
      end[dim] = std::min(begin[dim] + tile[dim], size[dim]);
    }
    for (std::size_t index = 0; index < launches.size(); ++index) {
      const FloatScope scope(launches[index].environment);
      call.arguments = launches[index].arguments.data();
      walks[index].runBox(call, begin, end);
    }
  };
  shares.run([&](WorkShares::Cursor cursor) noexcept {
    SimdCall call{};
    call.scratch = scratch.of(cursor.thread());
    while (cursor.advance()) {
      for (std::int64_t number = cursor.begin; number < cursor.end; ++number) runTile(call, number);
    }
  });
}

} // namespace kiln::detail
