#pragma once

#include "cpu/lanes/lane_builder.hpp"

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

} // namespace kiln::translator
