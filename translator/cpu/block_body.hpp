// Runs a kernel's steps for one block of items, with branches around what no lane needs.
#pragma once

#include "cpu/lane_memory.hpp"

namespace kiln::translator {

/// What the routine around a body provides.
struct BlockSetting {
  std::array<llvm::Value*, 3> globalIds{}; ///< Of the first item.
  std::array<llvm::Value*, 3> localIds{};
  Vectors mask;
  /// Where to go if an assumption fails, or if only some of the items reach a barrier.
  llvm::BasicBlock* failure = nullptr;
  llvm::function_ref<void()> barrier;
};

void buildBlockBody(LaneBuilder& builder, LaneMemory& memory, const LaneKernel& kernel,
                    const BlockSetting& setting);

/// Whether this step's lanes are far apart in memory, and each reads on from round to round.
bool loadsRun(const LaneKernel& kernel, const Spread& spread, std::size_t step);

/// Whether each lane's rows are neighbours in the memory that this step accesses, and its lanes
/// not.
bool accessesColumns(const LaneKernel& kernel, const Spread& spread, const LinearStep& step);

} // namespace kiln::translator
