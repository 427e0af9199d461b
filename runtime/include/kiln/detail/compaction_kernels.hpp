// Compaction in two launches. The first tests each element once, and leaves a bit for it and a
// count for each part. The host scans the counts, and so knows the output's size before anything is
// written. The second launch gathers each part's marked elements from where its output starts.
//
//   input: a b c | d e f     marks: 1 0 1 | 0 1 0     counts: 2 1     starts: 0 2     output: a c e
#pragma once

#include <kiln/buffer.hpp>
#include <kiln/detail/plain.hpp>
#include <kiln/detail/shapes.hpp>
#include <kiln/detail/stand_in.hpp>
#include <kiln/detail/user_code.hpp>
#include <kiln/group.hpp>
#include <kiln/local.hpp>

#include <cstdint>
#include <utility>

namespace kiln::detail {

/// Which of some elements are kept.
struct Selection {
  static constexpr int wordBits = 32;
  /// A tile has a word of marks for each item of a group.
  static constexpr int tileSize = wordBits * algorithmGroupSize;

  std::int64_t count = 0;
  std::int64_t kept = 0;
  int parts = 0;
  /// The tiles among the parts.
  Partition shares{};
  /// Element `i` has bit `i % 32` of word `i / 32`.
  Buffer<unsigned> marks{};
  /// For each part: its count, and then its start in the output.
  Buffer<std::int64_t> starts{};

  [[nodiscard]] std::int64_t startOf(int part) const {
    return lesserOf(shares.startOf(part) * tileSize, count);
  }
};

/// `Test` takes an index.
template <class Test>
struct Marking : Selection {
  Test test;

  ShapePlan divide(Device device, std::int64_t fewestTiles) {
    const std::int64_t tiles = tilesFor(count, tileSize);
    parts = countParts(device, tiles, fewestTiles);
    shares = {tiles, parts};
    marks = BufferAccess::scratch<unsigned>(tilesFor(count, wordBits));
    starts = BufferAccess::results<std::int64_t>(parts);
    return {parts};
  }

  /// The marks of up to 32 elements that are `Stride` apart.
  template <int Stride>
  unsigned testFrom(std::int64_t first) {
    unsigned word = 0;
    const auto testNext = [&](int bit) { word |= (test(first + bit * Stride) ? 1U : 0U) << bit; };
    if (first + (wordBits - 1) * Stride < count) {
      for (int bit = 0; bit < wordBits; ++bit) testNext(bit);
    } else {
      for (int bit = 0; first + bit * Stride < count; ++bit) testNext(bit);
    }
    return word;
  }
};

template <class Test>
struct MarkInChunks {
  Marking<Test>& job;

  static ShapePlan plan(Marking<Test>& job, Device device) { return job.divide(device, 2); }

  void operator()(int part) const {
    workAlone();
    skipLanes();
    unsigned* const marks = job.marks.data();
    const std::int64_t end = job.startOf(part + 1);
    std::int64_t kept = 0;
    for (std::int64_t first = job.startOf(part); first < end; first += Selection::wordBits) {
      const unsigned word = job.template testFrom<1>(first);
      marks[first / Selection::wordBits] = word;
      kept += __builtin_popcount(word);
    }
    job.starts.data()[part] = kept;
  }
};

/// Neighbouring items test neighbouring elements, so an item's bits are a column of the tile. They
/// are transposed in local memory.
template <class Test>
struct MarkInGroups {
  static constexpr int wordBits = Selection::wordBits;
  static constexpr std::size_t localBytes =
      algorithmGroupSize * (sizeof(unsigned) + sizeof(std::int64_t));

  Marking<Test>& job;
  Local<unsigned> columns{algorithmGroupSize};

  static ShapePlan plan(Marking<Test>& job, Device device) { return job.divide(device, 1); }

  void operator()() const {
    skipLanes();
    const int item = getLocalId();
    const std::int64_t end = job.startOf(getGroupId() + 1);
    std::int64_t kept = 0;
    for (std::int64_t start = job.startOf(getGroupId()); start < end;
         start += Selection::tileSize) {
      columns.data()[item] = job.template testFrom<algorithmGroupSize>(start + item);
      localBarrier();
      const int row = item * wordBits / algorithmGroupSize;
      const unsigned* const own = columns.data() + item * wordBits % algorithmGroupSize;
      unsigned word = 0;
      for (int step = 0; step < wordBits; ++step) {
        // Each item starts in another bank.
        const int bit = (item + step) % wordBits;
        word |= (own[bit] >> row & 1) << bit;
      }
      if (start + item * wordBits < end) job.marks.data()[start / wordBits + item] = word;
      kept += __builtin_popcount(word);
      localBarrier();
    }
    kept = kiln::groupReduce(kept);
    if (item == 0) job.starts.data()[getGroupId()] = kept;
  }
};

/// `In` has a `data()` that can be indexed, and `Out` is a `Buffer` or a `std::span`.
template <class In, class Out>
struct Gathering : Selection {
  In in;
  Out out;
};

template <class Job>
struct GatherInChunks {
  Job& job;

  static ShapePlan plan(Job& job, Device /*device*/) { return {job.parts}; }

  void operator()(int part) const {
    workAlone();
    skipLanes();
    const unsigned* const marks = job.marks.data();
    const auto in = job.in.data();
    auto* out = job.out.data() + job.starts.data()[part];
    const std::int64_t end = job.startOf(part + 1);
    for (std::int64_t first = job.startOf(part); first < end; first += Selection::wordBits) {
      for (unsigned word = marks[first / Selection::wordBits]; word != 0; word &= word - 1)
        detail::assign(*out++, in[first + __builtin_ctz(word)]);
    }
  }
};

/// A scan of the words' counts gives each word's place in the output. Neighbouring items then move
/// neighbouring elements.
template <class Job>
struct GatherInGroups {
  using T = std::remove_cvref_t<decltype(std::declval<Job&>().in.data()[0])>;
  static constexpr int wordBits = Selection::wordBits;
  /// How many of an item's loads are in flight at once.
  static constexpr int batch = sizeof(T) <= 4 ? 16 : sizeof(T) <= 8 ? 8 : sizeof(T) <= 32 ? 2 : 1;
  static constexpr std::size_t localBytes = 3 * sizeof(int) * algorithmGroupSize;

  Job& job;
  Local<unsigned> words{algorithmGroupSize};
  /// How many of the tile's elements are kept, up to the end of each word.
  Local<int> ends{algorithmGroupSize};

  static ShapePlan plan(Job& job, Device /*device*/) { return {job.parts}; }

  void operator()() const {
    skipLanes();
    const int item = getLocalId();
    const std::int64_t end = job.startOf(getGroupId() + 1);
    std::int64_t place = job.starts.data()[getGroupId()];
    for (std::int64_t start = job.startOf(getGroupId()); start < end;
         start += Selection::tileSize) {
      const int count = static_cast<int>(lesserOf<std::int64_t>(end - start, Selection::tileSize));
      const unsigned word = item * wordBits < count ? job.marks.data()[start / wordBits + item] : 0;
      words.data()[item] = word;
      ends.data()[item] = kiln::groupInclusiveScan(__builtin_popcount(word));
      localBarrier();
      for (int first = item; first < count; first += batch * algorithmGroupSize) {
        if (count == Selection::tileSize) {
          moveBatch(start + first, first, place, [](int step) { return step; });
        } else {
          moveBatch(start + first, first, place,
                    [&](int step) { return lesserOf(step, count - 1 - first); });
        }
      }
      place += ends[algorithmGroupSize - 1];
      localBarrier();
    }
  }

  /// It loads unmarked elements too, since a load behind a branch would wait for the one before.
  template <class Clamp>
  void moveBatch(std::int64_t source, int first, std::int64_t place, const Clamp& clamp) const {
    Slots<T, batch> elements;
    for (int k = 0; k < batch; ++k)
      elements[k] = job.in.data()[source + clamp(k * algorithmGroupSize)];
    const int firstWord = first / wordBits;
    for (int k = 0; k < batch; ++k) {
      const int word = firstWord + k * (algorithmGroupSize / wordBits);
      const unsigned fromHere = words.data()[word] >> first % wordBits;
      if ((fromHere & 1) == 0) continue;
      const int rank = ends.data()[word] - __builtin_popcount(fromHere);
      detail::assign(job.out.data()[place + rank], elements[k]);
    }
  }
};

/// Marks each index below `count` that passes the test. `device` may be null.
template <class Test>
Selection select(Strategy strategy, const Device* device, std::int64_t count, Test test) {
  Marking<Test> job{{count}, std::move(test)};
  detail::runShape<MarkInChunks<Test>, MarkInGroups<Test>>(strategy, device, job);
  for (std::int64_t& start : job.starts.write()) job.kept += std::exchange(start, job.kept);
  return job;
}

/// `out` has room for those that are kept.
template <class In, class Out>
void gather(Strategy strategy, const Device* device, const Selection& selection, In in, Out out) {
  using Job = Gathering<In, Out>;
  if (selection.kept == 0) return;
  Job job{selection, std::move(in), std::move(out)};
  detail::runShape<GatherInChunks<Job>, GatherInGroups<Job>>(strategy, device, job);
}

/// Whether the predicate gives `Wanted` for the element at an index.
template <bool Wanted, class In, class Condition>
struct Satisfies {
  In in;
  Condition predicate;

  bool operator()(std::int64_t i) { return detail::holds(predicate, in.data()[i]) == Wanted; }
};

} // namespace kiln::detail
