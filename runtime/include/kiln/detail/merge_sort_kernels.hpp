// A merge sort. The first pass sorts each tile, and each round then merges pairs of runs:
//
//   tiles: 5 2 | 7 1 | 4 3     sorted: 2 5 | 1 7 | 3 4     1 2 5 7 | 3 4     1 2 3 4 5 7
//
// However long the runs, a round is shared out by the tiles of its output. Its three passes find
// each tile's split, check that the pieces are sound, and merge them. A round with an unsound piece
// only copies, so any comparison leaves a permutation of the input.
#pragma once

#include <kiln/atomic.hpp>
#include <kiln/detail/merge_path.hpp>
#include <kiln/detail/plain.hpp>
#include <kiln/detail/shapes.hpp>
#include <kiln/detail/sort_data.hpp>
#include <kiln/detail/stand_in.hpp>
#include <kiln/local.hpp>

#include <cstdint>
#include <utility>

namespace kiln::detail {

template <class SortKey, class Value, class Index, class Less>
inline void insertionSort(Records<SortKey, Value> records, Index begin, Index end, Less& less) {
  for (Index next = begin + 1; next < end; ++next) {
    SortKey key = records.keys[next];
    Value value = detail::anyValue<Value>();
    if constexpr (Records<SortKey, Value>::hasValues) value = records.values[next];
    Index hole = next;
    for (; hole > begin && detail::holds(less, key, records.keys[hole - 1]); --hole)
      records.set(hole, records, hole - 1);
    records.keys[hole] = key;
    if constexpr (Records<SortKey, Value>::hasValues) records.values[hole] = value;
  }
}

/// How often `width` must be doubled to reach `count`.
constexpr int doublings(std::int64_t width, std::int64_t count) {
  int times = 0;
  while (width << times < count) ++times;
  return times;
}

enum class MergeStep : int { Split, Check, Merge, SortTiles };

template <class Data, class Less>
struct MergeSort {
  using Piece = MergePiece<std::int64_t>;
  static constexpr int stepsInRound = 3;

  Data data;
  std::int64_t count;
  Less less;
  std::int64_t tileSize = 1;
  std::int64_t tiles = 1;
  int rounds = 0;
  Buffer<std::int64_t> splits{};
  /// For each round, not 0 if it has an unsound piece.
  Buffer<int> faults{};

  /// Gives the number of passes.
  int divide(std::int64_t size, int roundCount) {
    tileSize = size;
    tiles = tilesFor(count, size);
    rounds = roundCount;
    splits = BufferAccess::scratch<std::int64_t>(tiles);
    faults = Buffer<int>(rounds);
    return 1 + stepsInRound * rounds;
  }

  static MergeStep step() {
    return getPassId() == 0 ? MergeStep::SortTiles : MergeStep{(getPassId() - 1) % stepsInRound};
  }
  /// It is -1 while the tiles are sorted.
  static int round() { return (getPassId() + stepsInRound - 1) / stepsInRound - 1; }
  /// The last round must write the caller's arrays.
  [[nodiscard]] bool writesSpare() const { return (rounds - round()) % 2 == 0; }

  [[nodiscard]] std::int64_t startOf(std::int64_t tile) const {
    return lesserOf(tile * tileSize, count);
  }
  [[nodiscard]] RunPair<std::int64_t> runsOf(std::int64_t tile) const {
    const std::int64_t firstTile = tile >> (round() + 1) << (round() + 1);
    return RunPair<std::int64_t>::at(firstTile * tileSize, tileSize << round(), count);
  }
  [[nodiscard]] Piece splitPiece(std::int64_t tile) const {
    return runsOf(tile).piece(startOf(tile), startOf(tile + 1), splits.data() + tile);
  }

  /// The two passes before a merge.
  void prepare(std::int64_t tile) {
    if (step() == MergeStep::Split) {
      splits.data()[tile] = runsOf(tile).split(data.side(!writesSpare()).keys, startOf(tile), less);
    } else if (!splitPiece(tile).isSound()) {
      kiln::atomicOr(faults.data()[round()], 1);
    }
  }

  /// What this pass makes a tile from.
  [[nodiscard]] Piece pieceOf(std::int64_t tile) const {
    if (step() == MergeStep::Merge && faults.data()[round()] == 0) return splitPiece(tile);
    const std::int64_t end = startOf(tile + 1);
    return {startOf(tile), end, end, end};
  }
};

/// Each item takes one long tile.
template <class Data, class Less>
struct MergeSortInChunks {
  using Job = MergeSort<Data, Less>;
  using Side = typename Data::Side;
  static constexpr std::int64_t firstRun = 4;
  Job& job;

  static ShapePlan plan(Job& job, Device device) {
    // An element costs a sort far more than it does a scan. The floor keeps the splits within 2%.
    const std::int64_t size = tilesFor(job.count, countParts(device, job.count, 1024));
    const int passes = job.divide(size, doublings(size, job.count));
    return {static_cast<int>(job.tiles), passes};
  }

  void operator()(int tile) const {
    workAlone();
    skipLanes();
    if (Job::step() == MergeStep::SortTiles) {
      sortTile(job.startOf(tile), job.startOf(tile + 1));
    } else if (Job::step() == MergeStep::Merge) {
      merge(job.writesSpare(), job.pieceOf(tile), job.startOf(tile));
    } else {
      job.prepare(tile);
    }
  }

  void sortTile(std::int64_t begin, std::int64_t end) const {
    const bool hasOddLevels = doublings(firstRun, end - begin) % 2 == 1;
    bool isInSpare = job.writesSpare() != hasOddLevels;
    const Side given = job.data.side(false);
    const Side first = job.data.side(isInSpare);
    for (std::int64_t start = begin; start < end; start += firstRun) {
      const std::int64_t stop = lesserOf(start + firstRun, end);
      for (std::int64_t i = start; isInSpare && i < stop; ++i) first.set(i, given, i);
      detail::insertionSort(first, start, stop, job.less);
    }
    for (std::int64_t width = firstRun; width < end - begin; width *= 2) {
      isInSpare = !isInSpare;
      for (std::int64_t start = begin; start < end; start += 2 * width) {
        const auto runs = RunPair<std::int64_t>::at(start, width, end);
        merge(isInSpare, {runs.begin, runs.middle, runs.middle, runs.end}, start);
      }
    }
  }

  /// The comparison only selects, since a branch on it would be mispredicted half the time. Each
  /// step then waits for the last, so the piece is merged from both ends at once.
  void merge(bool toSpare, typename Job::Piece piece, std::int64_t place) const {
    const Side from = job.data.side(!toSpare);
    const Side to = job.data.side(toSpare);
    std::int64_t left = piece.left, leftEnd = piece.leftEnd;
    std::int64_t right = piece.right, rightEnd = piece.rightEnd;
    std::int64_t end = place + (leftEnd - left) + (rightEnd - right);
    const auto isBefore = [&](std::int64_t a, std::int64_t b) -> std::int64_t {
      return detail::holds(job.less, from.keys[a], from.keys[b]);
    };
    const bool interleave = left < leftEnd && right < rightEnd && isBefore(right, leftEnd - 1);
    while (interleave && left < leftEnd && right < rightEnd) {
      const std::int64_t takesRight = isBefore(right, left);
      to.set(place++, from, left + ((right - left) & -takesRight));
      right += takesRight;
      left += 1 - takesRight;
      if (left == leftEnd || right == rightEnd) break;
      const std::int64_t takesLeft = isBefore(rightEnd - 1, leftEnd - 1);
      to.set(--end, from, rightEnd - 1 + ((leftEnd - rightEnd) & -takesLeft));
      leftEnd -= takesLeft;
      rightEnd -= 1 - takesLeft;
    }
    while (left < leftEnd) to.set(place++, from, left++);
    while (right < rightEnd) to.set(place++, from, right++);
  }
};

/// Each group loads a tile's piece into local memory. There it is cut again, so that each item
/// merges one stretch. The first pass does that for runs of one stretch, then of two, and so on.
template <class Data, class Less>
struct MergeSortInGroups {
  using Job = MergeSort<Data, Less>;
  using SortKey = typename Data::SortKey;
  using Origin = typename Data::Origin;
  using Side = typename Data::Side;

  /// Odd, so that the items' stretches start in different banks.
  static constexpr int stretch = Data::bytesInTile <= 4    ? 17
                                 : Data::bytesInTile <= 8  ? 11
                                 : Data::bytesInTile <= 12 ? 7
                                 : Data::bytesInTile <= 32 ? 3
                                                           : 1;
  static constexpr int tileSize = algorithmGroupSize * stretch;
  static constexpr std::size_t localBytes =
      tileSize * Data::bytesInTile + (algorithmGroupSize + 1) * sizeof(int);

  Job& job;
  Local<SortKey> keys{tileSize};
  Local<Origin> origins{Data::hasValues ? tileSize : 0};
  Local<int> splits{algorithmGroupSize};
  /// Not 0 once the tile has had an unsound piece. It then stays as it is.
  Local<int> fault{1};

  static ShapePlan plan(Job& job, Device device) {
    // Values go straight from one side to the other, so they cannot be sorted in place. With an odd
    // number of rounds, of which the last may only copy, the first pass writes the spare side.
    const int rounds = doublings(tileSize, job.count) | (Data::hasValues ? 1 : 0);
    const int passes = job.divide(tileSize, rounds);
    return {countGroups(device, job.tiles, 1, 24), passes};
  }

  void operator()() const {
    skipLanes();
    const bool movesKeys = Job::step() >= MergeStep::Merge;
    for (std::int64_t tile = getGlobalId(); !movesKeys && tile < job.tiles; tile += getGlobalSize())
      job.prepare(tile);
    const std::int64_t tiles = movesKeys ? job.tiles : 0;
    for (std::int64_t tile = getGroupId(); tile < tiles; tile += getNumGroups()) makeTile(tile);
  }

  void makeTile(std::int64_t tile) const {
    const int item = getLocalId();
    const bool isFirstPass = Job::step() == MergeStep::SortTiles;
    const std::int64_t start = job.startOf(tile);
    const int count = static_cast<int>(job.startOf(tile + 1) - start);
    const typename Job::Piece piece = job.pieceOf(tile);
    const int middle = static_cast<int>(piece.leftEnd - piece.left);
    const auto sourceOf = [&](int i) {
      return i + (i < middle ? piece.left : piece.right - middle);
    };

    job.data.withSide(!isFirstPass && !job.writesSpare(), [&](Side from, Side /*to*/) {
      forOwnElements<stretch>(count, [&](int i) {
        keys.data()[i] = from.keys[sourceOf(i)];
        if constexpr (Data::hasValues) origins.data()[i] = static_cast<Origin>(i);
      });
    });
    if (item == 0) fault[0] = 0;
    localBarrier();

    const int first = lesserOf(item * stretch, count);
    const int last = lesserOf(first + stretch, count);
    if (isFirstPass) {
      Records<SortKey, Origin> own{keys.data(), nullptr};
      if constexpr (Data::hasValues) own.values = origins.data();
      detail::insertionSort(own, first, last, job.less);
    }
    localBarrier();
    const int levels = isFirstPass ? doublings(stretch, count) : 1;
    for (int level = 0; level < levels; ++level) {
      const int firstItem = item >> (level + 1) << (level + 1);
      mergeInTile(isFirstPass ? RunPair<int>::at(firstItem * stretch, stretch << level, count)
                              : RunPair<int>{0, middle, count},
                  first, last);
    }

    job.data.withSide(job.writesSpare(), [&](Side to, [[maybe_unused]] Side from) {
      forOwnElements<stretch>(count, [&](int i) { to.keys[start + i] = keys.data()[i]; });
      if constexpr (Data::hasValues) {
        detail::moveValues<stretch>(
            count, from.values, [&](int i) { return sourceOf(origins.data()[i]); }, to.values,
            [&](int i) { return start + i; });
      }
    });
    localBarrier();
  }

  /// This item makes the places from `first` to `last`.
  void mergeInTile(RunPair<int> runs, int first, int last) const {
    int* const split = splits.data() + getLocalId();
    *split = runs.split(keys.data(), first, job.less);
    localBarrier();

    const MergePiece<int> piece = runs.piece(first, last, split);
    Slots<SortKey, stretch> merged;
    Slots<Origin, stretch> sources;
    if (!piece.isSound()) {
      kiln::atomicOr(fault[0], 1);
    } else if (first < last) {
      mergePiece(piece, runs.end - 1, merged, sources);
    }
    localBarrier();

    const int count = fault[0] == 0 ? last - first : 0;
    for (int k = 0; k < stretch; ++k) {
      if (k >= count) continue;
      keys.data()[first + k] = merged[k];
      if constexpr (Data::hasValues) origins.data()[first + k] = sources[k];
    }
    localBarrier();
  }

  /// Each run's next key stays in a register, so that a step has one load. A load past a run's end
  /// stops at `limit`, and is not compared.
  void mergePiece(MergePiece<int> piece, int limit, Slots<SortKey, stretch>& merged,
                  Slots<Origin, stretch>& sources) const {
    SortKey left = keys.data()[lesserOf(piece.left, limit)];
    SortKey right = keys.data()[lesserOf(piece.right, limit)];
    for (int k = 0; k < stretch; ++k) {
      const bool takesRight = piece.right < piece.rightEnd &&
                              (piece.left >= piece.leftEnd || detail::holds(job.less, right, left));
      const int taken = takesRight ? piece.right : piece.left;
      if constexpr (Data::hasValues) sources[k] = origins.data()[lesserOf(taken, limit)];
      const SortKey next = keys.data()[lesserOf(taken + 1, limit)];
      if (takesRight) {
        merged[k] = std::exchange(right, next);
        ++piece.right;
      } else {
        merged[k] = std::exchange(left, next);
        ++piece.left;
      }
    }
  }
};

} // namespace kiln::detail
