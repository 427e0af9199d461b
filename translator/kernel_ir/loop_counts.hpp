#pragma once

#include "kernel_ir/instruction_builder.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>

namespace kiln::translator {

/// Works out, before a loop starts, how often it will repeat, by expanding LLVM's scalar evolution.
class LoopCounts {
public:
  /// For each loop that has begun and not ended, its `Iteration`.
  using Iterations = llvm::DenseMap<const llvm::Loop*, ir::Ref>;

  LoopCounts(llvm::Function& function, llvm::DominatorTree& dominators, llvm::LoopInfo& loops,
             InstructionBuilder& builder);

  /// Adds what gives the back-edge count, as an `i64`. Gives `none` unless the loop has one way
  /// out, and the number is known.
  ir::Ref count(const llvm::Loop& loop, const Iterations& open);

private:
  ir::Ref expand(const llvm::SCEV& value, const Iterations& open);
  ir::Ref combine(const llvm::SCEV& value, ir::Ref left, ir::Ref right);

  llvm::TargetLibraryInfoImpl knownFunctions_;
  llvm::TargetLibraryInfo library_;
  llvm::AssumptionCache assumptions_;
  llvm::ScalarEvolution evolution_;
  InstructionBuilder& builder_;
};

} // namespace kiln::translator
