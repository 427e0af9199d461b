// What is known about a variant before any code is made for it.
#pragma once

#include "merge/strides.hpp"

#include <kiln/detail/simd_code.hpp>

namespace kiln::translator {

/// A variant whose items can run in SIMD lanes.
struct LaneKernel {
  const LoweredVariant* variant = nullptr;
  LinearKernel steps;
  std::vector<bool> isLive;
  /// For each step, how many loops it is in.
  std::vector<unsigned> depths;
  /// For a load that each round of a counted loop makes, of the next element of an array that is
  /// not written: that loop.
  llvm::DenseMap<std::size_t, std::size_t> runs;
  bool usesGroups = false;
  bool isRepeatable = false;
  unsigned laneDim = 0;
  std::vector<detail::Accumulator> accumulators;

  [[nodiscard]] unsigned rowDim() const { return 1 - laneDim; }
  [[nodiscard]] std::uint32_t argumentOf(const llvm::Value* placeholder) const;
  [[nodiscard]] bool isOnlyWritten(const Array& array) const;
};

/// Fills `kernel`, or else says why the variant cannot run in lanes.
std::string analyseForLanes(LaneKernel& kernel, const LoweredKernel& lowered, Mode mode,
                            unsigned mostInstructions);

/// How the steps' values differ within a block.
struct Spread {
  Strides along;  ///< From lane to lane.
  Strides across; ///< From row to row.
};

/// The items that one run of a routine's body serves.
struct BlockForm {
  detail::InstructionSet set = detail::InstructionSet::Baseline;
  bool isWide = false;
  unsigned vectors = 1;
  unsigned rows = 1;

  /// As many as a register holds of 32 bits.
  [[nodiscard]] unsigned lanes() const { return 4U << static_cast<unsigned>(set); }
  [[nodiscard]] unsigned width() const { return lanes() * vectors; }
};

Spread spreadOf(const LaneKernel& kernel, bool isWide, bool hasRows);

/// In bytes.
std::int64_t sizeOf(detail::Scalar type);

} // namespace kiln::translator
