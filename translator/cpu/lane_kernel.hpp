// What is known about a variant before any code is made for it.
#pragma once

#include "cpu/processor.hpp"
#include "cpu/strides.hpp"

#include <map>

namespace kiln::translator {

/// A variant whose items can run in SIMD lanes. A scalar routine needs only the first two members.
struct LaneKernel {
  const LoweredVariant* variant = nullptr;
  bool usesGroups = false;
  LinearKernel steps = {};
  std::vector<bool> isLive = {};
  /// For each step, how many loops it is in.
  std::vector<unsigned> depths = {};
  /// For a load that each round of a counted loop makes, of the next element of an array that is
  /// not written: that loop.
  std::map<std::size_t, std::size_t> runs = {};
  bool isRepeatable = false;
  unsigned dims = 1; ///< In which its items differ.
  unsigned laneDim = 0;
  std::vector<detail::Accumulator> accumulators = {};

  [[nodiscard]] unsigned rowDim() const { return 1 - laneDim; }
  [[nodiscard]] std::uint32_t argumentOf(const llvm::Value* placeholder) const;
  [[nodiscard]] bool isOnlyWritten(const Array& array) const;
};

/// Fills `kernel`, or else says why the plain variant cannot run in lanes.
std::string analyseForLanes(LaneKernel& kernel, const LoweredKernel& lowered,
                            unsigned mostInstructions);

/// How the steps' values differ within a block.
struct Spread {
  Strides along;  ///< From lane to lane.
  Strides across; ///< From row to row.
};

enum class BlockKind : std::uint8_t {
  Scalar, ///< One item.
  Narrow, ///< One vector, which may be partly filled.
  Wide,
};

/// The items that one run of a routine's body serves.
struct BlockForm {
  const Processor* processor = nullptr;
  BlockKind kind = BlockKind::Narrow;
  unsigned vectors = 1;
  unsigned rows = 1;

  [[nodiscard]] bool isWide() const { return kind == BlockKind::Wide; }
  [[nodiscard]] unsigned lanes() const { return kind == BlockKind::Scalar ? 1 : processor->lanes; }
  [[nodiscard]] unsigned width() const { return lanes() * vectors; }
};

Spread spreadOf(const LaneKernel& kernel, bool isWide, bool hasRows);

inline constexpr std::uint64_t cacheLine = 64;

/// In bytes.
std::int64_t sizeOf(detail::Scalar type);

} // namespace kiln::translator
