#pragma once

#include "merge/step_builder.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>

namespace kiln::translator {

/// Works out, before a loop starts, how often it will go round.
class LoopCounts {
public:
  /// For each loop that has begun and not ended, its `Loop` step.
  using OpenLoops = llvm::DenseMap<const llvm::Loop*, std::int32_t>;

  LoopCounts(llvm::Function& function, llvm::DominatorTree& dominators, llvm::LoopInfo& loops,
             StepBuilder& builder);

  /// Adds steps that give the number of jumps back, as a `long`. Gives `none` unless the loop has
  /// one way out, and the number is known.
  std::int32_t count(const llvm::Loop& loop, const OpenLoops& open);

private:
  std::int32_t expand(const llvm::SCEV& value, const OpenLoops& open);
  std::int32_t combine(const llvm::SCEV& value, std::int32_t left, std::int32_t right);

  llvm::TargetLibraryInfoImpl knownFunctions_;
  llvm::TargetLibraryInfo library_;
  llvm::AssumptionCache assumptions_;
  llvm::ScalarEvolution evolution_;
  StepBuilder& builder_;
};

} // namespace kiln::translator
