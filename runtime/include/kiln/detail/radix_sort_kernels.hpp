// A radix sort, which moves the keys once for each byte, lowest first. The input is divided into
// parts. For each byte, the parts count their digits, a scan of the counts in the order of (digit,
// part) gives the place of each part's first key with each digit, and the parts move their keys.
//
//   digits of part 0: 2 0 2     counts of 0: 1 1     places of 0: 0 1
//   digits of part 1: 1 0 2            of 1: 0 1            of 1: 2 2
//                                      of 2: 2 1            of 2: 3 5
//
// Each step is a pass, so no group waits for another.
#pragma once

#include <kiln/atomic.hpp>
#include <kiln/detail/plain.hpp>
#include <kiln/detail/shapes.hpp>
#include <kiln/detail/sort_data.hpp>
#include <kiln/detail/stand_in.hpp>
#include <kiln/group.hpp>
#include <kiln/local.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace kiln::detail {

template <class SortKey>
concept RadixKey = (std::is_integral_v<SortKey> && sizeof(SortKey) <= 8) ||
                   std::is_same_v<SortKey, float> || std::is_same_v<SortKey, double>;

inline constexpr int radix = 256;

/// One byte of an unsigned number that is ordered as the keys are.
template <RadixKey SortKey>
struct DigitOf {
  using Bits = std::conditional_t<sizeof(SortKey) == 8, std::uint64_t, std::uint32_t>;

  int byte;
  /// All ones to sort downwards.
  unsigned flip;

  unsigned operator()(SortKey key) const {
    return (static_cast<unsigned>(ordered(key) >> (8 * byte)) ^ flip) % radix;
  }

  /// Zero maps to the middle of the range, whatever its sign.
  static Bits ordered(SortKey key) {
    constexpr Bits sign = Bits{1} << (8 * sizeof(SortKey) - 1);
    if constexpr (std::is_floating_point_v<SortKey>) {
      const auto bits = __builtin_bit_cast(Bits, key);
      return bits < sign ? bits + sign : Bits{sign - (bits - sign)};
    } else {
      return static_cast<Bits>(key) +
             (std::is_signed_v<SortKey> ? sign : 0); // NOLINT(*-char-misuse)
    }
  }
};

template <class Data>
struct RadixSort {
  using SortKey = typename Data::SortKey;
  /// Even, so that the keys end where they began. A second digit of a one-byte key is constant.
  static constexpr int digits = sizeof(SortKey) == 1 ? 2 : static_cast<int>(sizeof(SortKey));
  /// The fewest elements in a part, which keeps its counts within 2% of its data.
  static constexpr std::int64_t smallestPart =
      51 * (radix + 1) * sizeof(std::int64_t) / Data::bytesInArrays + 1;

  Data data;
  std::int64_t count;
  bool isDescending;
  int parts = 1;
  /// The elements, or the tiles, among the parts.
  Partition shares{};
  /// Counts, and then places.
  Buffer<std::int64_t> table{};

  void divide(int partCount, std::int64_t things) {
    parts = partCount;
    shares = {things, parts};
    table = BufferAccess::scratch<std::int64_t>(std::int64_t{radix + 1} * parts);
  }

  [[nodiscard]] DigitOf<SortKey> digitOf(int byte) const { return {byte, isDescending ? ~0U : 0U}; }
  [[nodiscard]] int entryOf(int digit, int part) const { return digit * parts + part; }
};

/// Each item takes one part.
template <class Data>
struct RadixSortInChunks {
  enum Step : int { Count, Scan, Move, Steps };
  using Job = RadixSort<Data>;
  using Side = typename Data::Side;
  /// The queues take at most 64 KiB.
  static constexpr int queueLength = 256 / Data::bytesInArrays;
  Job& job;

  static ShapePlan plan(Job& job, Device device) {
    job.divide(countParts(device, job.count, 2 * Job::smallestPart), job.count);
    return {job.parts, Job::digits * Steps};
  }

  void operator()(int part) const {
    workAlone();
    skipLanes();
    const int byte = getPassId() / Steps;
    const int step = getPassId() % Steps;
    const auto digitOf = job.digitOf(byte);
    const Side from = job.data.side(byte % 2 == 1);
    const std::int64_t start = job.shares.startOf(part);
    const std::int64_t end = start + job.shares.sizeOf(part);
    std::int64_t* const table = job.table.data();
    std::int64_t own[radix];
    if (step == Count) {
      for (std::int64_t& count : own) count = 0;
      for (std::int64_t i = start; i < end; ++i) ++own[digitOf(from.keys[i])];
      for (int digit = 0; digit < radix; ++digit) table[job.entryOf(digit, part)] = own[digit];
    } else if (step == Move) {
      for (int digit = 0; digit < radix; ++digit) own[digit] = table[job.entryOf(digit, part)];
      moveKeys(byte, start, end, own);
    } else if (part == 0) {
      std::int64_t total = 0;
      for (int i = 0; i < radix * job.parts; ++i) total += std::exchange(table[i], total);
    }
  }

  /// Keys wait in a queue for each digit, and are stored a queue at a time. Stored one by one, they
  /// keep 256 cache lines open, which evict each other if the places are evenly spaced.
  void moveKeys(int byte, std::int64_t start, std::int64_t end, std::int64_t* places) const {
    const auto digitOf = job.digitOf(byte);
    const Side from = job.data.side(byte % 2 == 1);
    const Side to = job.data.side(byte % 2 == 0);
    if constexpr (queueLength < 4) {
      for (std::int64_t i = start; i < end; ++i) to.set(places[digitOf(from.keys[i])]++, from, i);
    } else {
      Slots<typename Data::SortKey, radix * queueLength> keys;
      Slots<typename Data::Value, Data::hasValues ? radix * queueLength : 1> values;
      const Side queues{keys.each, values.each};
      unsigned lengths[radix]{};
      const auto store = [&](unsigned digit, std::int64_t count) {
        to.copy(places[digit], queues, digit * queueLength, count);
        places[digit] += count;
      };
      for (std::int64_t i = start; i < end; ++i) {
        const unsigned digit = digitOf(from.keys[i]);
        const unsigned length = lengths[digit];
        queues.set(std::int64_t{digit * queueLength + length}, from, i);
        lengths[digit] = (length + 1) % queueLength;
        if (length + 1 == queueLength) store(digit, queueLength);
      }
      for (unsigned digit = 0; digit < radix; ++digit) store(digit, lengths[digit]);
    }
  }
};

/// Each group takes one part, a tile at a time, and each of its items looks after one digit. A tile
/// is sorted by its digits in local memory, so that neighbouring items store neighbouring keys.
///
/// The table has an entry for each item of the launch. Each group scans a block of it, and then one
/// group scans the blocks' totals, which follow the table.
template <class Data>
struct RadixSortInGroups {
  static_assert(radix == algorithmGroupSize);
  enum Step : int { Count, ScanBlocks, ScanTotals, Move, Steps };
  using Job = RadixSort<Data>;
  using SortKey = typename Data::SortKey;
  using Origin = typename Data::Origin;
  using Side = typename Data::Side;

  /// An item's keys in a tile. Odd, so that the items' stretches start in different banks, and
  /// below 16, so that four bits can count them.
  static constexpr int stretch = Data::bytesInTile <= 4 ? 15 : Data::bytesInTile <= 6 ? 11 : 7;
  static constexpr int tileSize = algorithmGroupSize * stretch;
  static constexpr int wordsForEach = 8;
  /// A gap after every 32 words spares both rows and columns from bank conflicts.
  static constexpr int padded(int word) { return word + word / 32; }
  static constexpr int totalWord = padded(wordsForEach * algorithmGroupSize);
  static constexpr std::size_t localBytes = tileSize * Data::bytesInTile +
                                            (totalWord + 1) * sizeof(unsigned) +
                                            2 * sizeof(std::int64_t) * algorithmGroupSize;

  Job& job;
  Local<SortKey> tile{tileSize};
  Local<Origin> origins{Data::hasValues ? tileSize : 0};
  Local<unsigned> words{totalWord + 1};
  /// For each digit, from a place in the sorted tile to the place in the output.
  Local<std::int64_t> shifts{radix};

  static ShapePlan plan(Job& job, Device device) {
    job.divide(countGroups(device, job.count, tilesFor(Job::smallestPart, tileSize) * tileSize, 6),
               tilesFor(job.count, tileSize));
    return {job.parts, Job::digits * Steps};
  }

  void operator()() const {
    skipLanes();
    const int byte = getPassId() / Steps;
    const int step = getPassId() % Steps;
    const std::int64_t start = job.shares.startOf(getGroupId()) * tileSize;
    const std::int64_t end =
        lesserOf(start + job.shares.sizeOf(getGroupId()) * tileSize, job.count);
    if (step == Count) {
      countDigits(byte, start, end);
    } else if (step == Move) {
      moveKeys(byte, start, end);
    } else {
      scanTable(step == ScanTotals);
    }
  }

  /// Each run of 32 items has counters of its own, so that fewer atomics collide.
  void countDigits(int byte, std::int64_t start, std::int64_t end) const {
    const int item = getLocalId();
    const auto digitOf = job.digitOf(byte);
    for (int run = 0; run < wordsForEach; ++run) words.data()[run * radix + item] = 0;
    localBarrier();
    unsigned* const counters = words.data() + item / runLength * radix;
    job.data.withSide(byte % 2 == 1, [&](Side from, Side /*to*/) {
      constexpr int batch = 8;
      std::int64_t i = start + item;
      for (; i + (batch - 1) * algorithmGroupSize < end; i += batch * algorithmGroupSize) {
        SortKey keys[batch];
        for (int k = 0; k < batch; ++k) keys[k] = from.keys[i + k * algorithmGroupSize];
        for (int k = 0; k < batch; ++k) kiln::atomicAdd(counters[digitOf(keys[k])], 1);
      }
      for (; i < end; i += algorithmGroupSize) kiln::atomicAdd(counters[digitOf(from.keys[i])], 1);
    });
    localBarrier();
    std::int64_t count = 0;
    for (int run = 0; run < wordsForEach; ++run) count += words.data()[run * radix + item];
    job.table.data()[job.entryOf(item, getGroupId())] = count;
  }

  void scanTable(bool isTotals) const {
    std::int64_t* const table = job.table.data();
    const int totals = radix * job.parts;
    const int first = isTotals ? totals : getGroupId() * radix;
    const int end = !isTotals ? first + radix : getGroupId() == 0 ? totals + job.parts : first;
    std::int64_t carry = 0;
    for (int start = first; start < end; start += algorithmGroupSize) {
      const int i = start + getLocalId();
      const std::int64_t count = i < end ? table[i] : 0;
      const std::int64_t upToHere = kiln::groupInclusiveScan(count);
      if (i < end) table[i] = carry + upToHere - count;
      carry += kiln::groupBroadcast(upToHere, algorithmGroupSize - 1);
    }
    if (!isTotals && getLocalId() == 0) table[totals + getGroupId()] = carry;
  }

  void moveKeys(int byte, std::int64_t start, std::int64_t end) const {
    const int item = getLocalId();
    const auto digitOf = job.digitOf(byte);
    const int entry = job.entryOf(item, getGroupId());
    const std::int64_t* const table = job.table.data();
    std::int64_t place = table[entry] + table[radix * job.parts + entry / radix];
    for (; start < end; start += tileSize) {
      const int count = static_cast<int>(lesserOf<std::int64_t>(end - start, tileSize));
      job.data.withSide(byte % 2 == 1, [&](Side from, Side /*to*/) {
        forOwnElements<stretch>(count, [&](int i) {
          tile.data()[i] = from.keys[start + i];
          if constexpr (Data::hasValues) origins.data()[i] = static_cast<Origin>(i);
        });
      });
      localBarrier();
      for (int half = 0; half < 2; ++half) sortByHalfDigit(digitOf, half, count);

      const int first = countBelow(digitOf, item, count);
      shifts.data()[item] = place - first;
      place += countBelow(digitOf, item + 1, count) - first;
      localBarrier();
      job.data.withSide(byte % 2 == 1, [&]([[maybe_unused]] Side from, Side to) {
        const auto targetOf = [&](int i) { return shifts.data()[digitOf(tile.data()[i])] + i; };
        forOwnElements<stretch>(count, [&](int i) { to.keys[targetOf(i)] = tile.data()[i]; });
        if constexpr (Data::hasValues) {
          const auto sourceOf = [&](int i) { return start + origins.data()[i]; };
          detail::moveValues<stretch>(count, from.values, sourceOf, to.values, targetOf);
        }
      });
      localBarrier();
    }
  }

  /// The same counting sort again, of a tile by four bits, with each item's stretch as a part. An
  /// item's 16 counts fit one register. In local memory, those of `n` and `n + 8` share a word.
  void sortByHalfDigit(DigitOf<SortKey> digitOf, int half, int count) const {
    const int item = getLocalId();
    const int own = count - item * stretch;
    const auto nibbleOf = [&](SortKey key) {
      return static_cast<int>(digitOf(key) >> 4 * half & 15);
    };
    const auto field = [](std::uint64_t fields, int index) {
      return static_cast<unsigned>(fields >> 4 * index) & 15;
    };
    SortKey keys[std::size_t{stretch}]{};
    [[maybe_unused]] Origin sources[std::size_t{stretch}]{};
    std::uint64_t counts = 0;
    // For each key, how many of this item's earlier ones have the same four bits.
    std::uint64_t ranks = 0;
    for (int k = 0; k < stretch; ++k) {
      if (k >= own) continue;
      keys[k] = tile.data()[item * stretch + k];
      if constexpr (Data::hasValues) sources[k] = origins.data()[item * stretch + k];
      ranks |= std::uint64_t{field(counts, nibbleOf(keys[k]))} << 4 * k;
      counts += std::uint64_t{1} << 4 * nibbleOf(keys[k]);
    }
    unsigned* const column = words.data() + padded(item);
    constexpr int rowLength = padded(algorithmGroupSize);
    for (int n = 0; n < wordsForEach; ++n)
      column[n * rowLength] = field(counts, n) | field(counts, n + wordsForEach) << 16;
    localBarrier();
    scanWords();
    // The upper halves come after all the lower ones.
    const unsigned lowerTotal = words.data()[totalWord] << 16;
    for (int k = 0; k < stretch; ++k) {
      if (k >= own) continue;
      const int nibble = nibbleOf(keys[k]);
      const unsigned both = column[nibble % wordsForEach * rowLength] + lowerTotal;
      const unsigned target =
          (nibble < wordsForEach ? both & 0xFFFF : both >> 16) + field(ranks, k);
      tile.data()[target] = keys[k];
      if constexpr (Data::hasValues) origins.data()[target] = sources[k];
    }
    localBarrier();
  }

  /// An exclusive scan in place, followed by the total.
  void scanWords() const {
    unsigned* const own = words.data() + padded(getLocalId() * wordsForEach);
    unsigned sum = 0;
    for (int i = 0; i < wordsForEach; ++i) sum += own[i];
    unsigned before = kiln::groupInclusiveScan(sum) - sum;
    for (int i = 0; i < wordsForEach; ++i) before += std::exchange(own[i], before);
    if (getLocalId() == algorithmGroupSize - 1) words.data()[totalWord] = before;
    localBarrier();
  }

  /// How many keys of the sorted tile have a smaller digit.
  [[nodiscard]] int countBelow(DigitOf<SortKey> digitOf, int digit, int count) const {
    static_assert(tileSize < 4096);
    int below = 0;
    for (int step = 2048; step > 0; step /= 2) {
      const int more = below + step;
      if (more <= count && static_cast<int>(digitOf(tile.data()[more - 1])) < digit) below = more;
    }
    return below;
  }
};

} // namespace kiln::detail
