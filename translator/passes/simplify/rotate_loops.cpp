// Loop rotation, for innermost loops whose exit test compares floating-point values:
//
//   while (x < limit) x *= 2;    =>    if (x < limit) do x *= 2; while (x < limit);
#include "passes/simplify/rotate_loops.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/SimplifyQuery.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LoopRotationUtils.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace kiln::translator {

using namespace llvm;

void rotateLoops(Function& function) {
  constexpr unsigned largestTest = 16;
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  AssumptionCache assumptions(function);
  const TargetTransformInfo costs(function.getDataLayout());
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || !loop->isLoopExiting(loop->getHeader()) ||
        none_of(*loop->getHeader(), IsaPred<FCmpInst>))
      continue;
    simplifyLoop(loop, &dominators, &loops, nullptr, &assumptions, nullptr, false);
    formLCSSARecursively(*loop, dominators, &loops, nullptr);
    LoopRotation(loop, &loops, &costs, &assumptions, &dominators, nullptr, nullptr,
                 SimplifyQuery(function.getDataLayout()),
                 /*RotationOnly=*/true, largestTest, /*IsUtilMode=*/false);
  }
}

} // namespace kiln::translator
