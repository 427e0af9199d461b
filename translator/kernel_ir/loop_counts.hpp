#pragma once

#include "kernel_ir/instruction_builder.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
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
  /// Adds what gives the most that the count can be, which is all ones if it has no limit. Gives
  /// `none` if no test in the loop is of a counter.
  ir::Ref limit(const llvm::Loop& loop, const Iterations& open);
  /// What each iteration adds to the phi, or `none`.
  ir::Ref stepOf(llvm::PHINode& phi, const llvm::Loop& loop, const Iterations& open);

private:
  /// For a test that must have this value for the loop to go on.
  void addLimits(llvm::Value& test, bool goesOn, const llvm::Loop& loop, const Iterations& open,
                 ir::Refs& limits);
  ir::Ref limitOfCounter(llvm::CmpInst::Predicate goesOn, const llvm::SCEVAddRecExpr& counter,
                         const llvm::SCEV& end, const Iterations& open);
  /// Null unless it is the same in each iteration.
  const llvm::SCEV* changeOf(llvm::PHINode& phi, const llvm::Loop& loop);
  ir::Ref widened(ir::Ref count);
  ir::Ref expand(const llvm::SCEV& value, const Iterations& open);
  ir::Ref combine(const llvm::SCEV& value, ir::Ref left, ir::Ref right);

  llvm::TargetLibraryInfoImpl knownFunctions_;
  llvm::TargetLibraryInfo library_;
  llvm::AssumptionCache assumptions_;
  llvm::DominatorTree& dominators_;
  llvm::ScalarEvolution evolution_;
  InstructionBuilder& builder_;
};

} // namespace kiln::translator
