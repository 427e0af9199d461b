// Turns a function that runs one block of a group into one that runs them all, barrier by barrier.
#pragma once

#include "cpu/lanes/lane_builder.hpp"

namespace kiln::translator {

struct BlockMarks {
  llvm::Value* number;  ///< Of the block, within its group.
  llvm::Value* scratch; ///< The block's own.
};

/// The marks are opaque calls, which survive optimisation. What precedes the start is done once.
BlockMarks markBlockStart(Builder& builder);
void markBarrier(Builder& builder);
void markBlockEnd(Builder& builder);

/// Each block becomes a coroutine, which keeps what is live at a barrier in its scratch, after the
/// first `usedBytes`. Gives the size of that scratch.
std::uint64_t splitAtBarriers(LaneBuilder& builder, std::uint64_t usedBytes);

} // namespace kiln::translator
