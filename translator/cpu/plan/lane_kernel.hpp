// What is known about a variant before any code is made for it.
#pragma once

#include "cpu/machine/processor.hpp"
#include "cpu/plan/strides.hpp"
#include "kernel_ir/variant_ir.hpp"

#include <map>

namespace kiln::translator {

/// A variant whose items can run in SIMD lanes. A scalar routine needs only the first two members,
/// and heeds the last two.
struct LaneKernel {
  const LoweredVariant* variant = nullptr;
  bool usesGroups = false;
  ir::Kernel code{};
  std::unique_ptr<const ir::AffineAnalysis> forms = {};
  /// These are by instruction. Work is what the scalar code would do too, as opposed to masks.
  std::vector<bool> isLive = {};
  std::vector<bool> isUsed = {};
  std::vector<bool> isWork = {};
  std::vector<unsigned> depths = {}; ///< How many loops it is in.
  /// Each load that every iteration of a counted loop makes, of the next element of an array that
  /// is not written; and that loop.
  std::map<ir::Ref, ir::Ref> sequentialLoads = {};
  bool isRepeatable = false;
  unsigned dims = 1; ///< In which its items differ.
  unsigned laneDim = 0;
  std::vector<detail::Accumulator> accumulators = {};
  /// Arithmetic is done as written, even under `-ffast-math`, as it is in lanes.
  bool mustMatchLanes = false;

  [[nodiscard]] unsigned rowDim() const { return 1 - laneDim; }
  [[nodiscard]] std::uint32_t argumentOf(const llvm::Value* placeholder) const;
  [[nodiscard]] const Array& arrayOf(const ir::Instruction& access) const {
    return variant->arrays[access.array];
  }
  [[nodiscard]] bool isOnlyWritten(const Array& array) const;
  /// The array's place in `accumulators`, if it has one.
  [[nodiscard]] std::optional<std::size_t> accumulatorOf(const Array& array) const;
};

/// Fills `kernel`, which must not move afterwards, or else says why the plain variant cannot run in
/// lanes.
const char* analyseForLanes(LaneKernel& kernel, const LoweredKernel& lowered,
                            const VariantIr& plain, unsigned mostInstructions);

/// Whether a scalar routine's results could not be told from those of lanes.
bool hasSameBitsWithoutLanes(const LaneKernel& kernel);

/// How values differ within a block.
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
/// As in `detail::SimdCode`.
bool mayStopAfterStoring(const LaneKernel& kernel);

/// Whether the lanes of this access are far apart, but each lane's rows are neighbours in memory.
bool accessesColumns(const LaneKernel& kernel, const Spread& spread, const ir::Instruction& each);
/// The same for a load whose iterations are the neighbours.
bool loadsSequence(const LaneKernel& kernel, const Spread& spread, ir::Ref load);

inline constexpr std::uint64_t cacheLine = 64;

} // namespace kiln::translator
