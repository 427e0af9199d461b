// The part of a descriptor that the thread pool runs: machine code with one item in each SIMD lane.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace kiln::detail {

/// What every processor of the architecture has, and the levels v3 and v4 of x86-64.
enum class InstructionSet : std::uint8_t { Baseline, Avx2, Avx512 };
inline constexpr std::size_t instructionSetCount = 3;

/// A function of libm or libmvec. The runtime finds it, so that users need link neither.
struct SimdImport {
  std::atomic<void*> address;
  const char* name;
};

// NOLINTBEGIN(*-avoid-c-arrays): read by offset, or initialised by position, in generated code

/// What a routine is given. Places count from the range's first item.
struct SimdCall {
  /// A word for each of the variant's arguments: a host pointer, or a scalar in the low bytes.
  const std::uint64_t* arguments;
  const SimdImport* imports;
  /// `scratchBytes` for each block that is under way, aligned to a cache line.
  std::byte* scratch;
  /// A bit for each `Accumulator` that no other thread is updating.
  std::uint64_t ownAccumulators;
  /// Whether the results are too large to be worth keeping in the caches.
  std::int64_t streams;
  /// The first item to run, or the group's first.
  std::int64_t first[3];
  /// Without groups: where to stop, along the lanes.
  std::int64_t end;

  std::int64_t group[3];
  std::int64_t localSize[3];
  std::int64_t groupCount[3];
  /// The local ids of each block's first item, three words a block.
  const std::int64_t* blocks;
  std::int64_t blockCount;
  /// Where the items of a group tell one another that one has failed.
  std::int64_t groupFlag;
};

/// A function `std::int64_t(SimdCall*)` that runs blocks of `width` by `rows` items.
///
/// Without groups, it runs blocks along the lanes and returns where it stopped. A wide routine may
/// stop early, at a block that is not as regular as it assumes; a narrow one can run that block.
/// With groups, it runs one group, and returns 0 unless the items reached different barriers.
struct SimdRoutine {
  std::uint32_t offset; ///< In the unit's machine code.
  std::uint32_t width;  ///< 0 if there is no such routine.
  std::uint32_t rows;
  std::uint64_t scratchBytes;
  std::span<SimdImport> imports;
};

struct SimdProgram {
  SimdRoutine narrow; ///< One vector, which may be partly filled; or one item.
  SimdRoutine wide;   ///< Whole blocks only.
  /// One item at a time, along x, where lanes may be slower. It gives the same bits as they do, and
  /// may be another instruction set's.
  SimdRoutine scalar;
};

enum class Accumulation : std::uint8_t {
  Add,
  And,
  Or,
  Xor,
  SignedMin,
  SignedMax,
  UnsignedMin,
  UnsignedMax
};

/// An array that is only ever updated by one atomic operation, whose result is not used. Each
/// thread may update a copy that starts as `identity`, and apply that at the end.
struct Accumulator {
  std::uint32_t argument;
  Accumulation operation;
  std::uint32_t elementSize;
  std::int64_t identity;
};

/// Ids are known to fit in an `int`, so no side of a range may be longer than this.
inline constexpr std::int64_t longestSimdSide = 0x7FFF0000;

/// The `SimdCode::obstacle` of the algorithms' kernels, in a unit with SIMD code. They belong on
/// the thread pool all the same, where they run the host compiler's code or give way to a sibling.
inline constexpr std::string_view needsNoLanes =
    "its items each take a long stretch, or are arranged for a GPU";

/// What the plain variant's routines take for their `ArgumentKind::Address`es.
enum class Addresses : std::uint8_t {
  Tagged, ///< As on a device.
  Either,
  Host, ///< They load pointers from the host's memory, as in a nested container.
};

struct SimdCode {
  const char* obstacle;       ///< Why the plain variant has no lanes, if it is known.
  const std::byte* (*find)(); ///< Gives the unit's machine code. Null if there are no routines.
  std::uint32_t laneDim;      ///< 0 or 1. Rows are in the other of the two.
  std::uint32_t stripWidth;   ///< If not 0, go down strips of this many items, not along rows.
  std::uint32_t itemSteps;    ///< A rough cost of one item, or 0 if it has a loop.
  bool isRepeatable;          ///< Running an item twice does no harm.
  bool hasWordAtomics;        ///< It may update the aligned word around a smaller value.
  Addresses addresses;
  std::span<const Accumulator> accumulators;
  SimdProgram plain[instructionSetCount];
  SimdRoutine checked; ///< One item at a time, for the baseline.
  /// A wide routine may stop at a block that has already stored something. Only if `isRepeatable`.
  bool mayStopAfterStoring;
  /// Starts null; the runtime keeps its timings here. Absent if the best form is not in doubt.
  std::atomic<void*>* state;
};

// NOLINTEND(*-avoid-c-arrays)

} // namespace kiln::detail
