// Short pipelines of LLVM's own passes. `simplify` turns Clang's unoptimised output into SSA form:
//
//   %x = alloca i32
//   store 2, %x                   =>    ret 6
//   ret (mul (load %x), 3)
#include "passes/simplify/simplifier.hpp"

#include "passes/simplify/peepholes.hpp"
#include "passes/simplify/promote_variables.hpp"
#include "passes/simplify/remove_dead_code.hpp"
#include "passes/support/analysis_managers.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Scalar/SCCP.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>

namespace kiln::translator {

using namespace llvm;

struct Simplifier::Managers : AnalysisManagers {
  /// Kiln's own passes do not invalidate analyses, so none may stay cached afterwards.
  template <class... Passes>
  void run(Function& function, Passes... passes) {
    (functions.invalidate(function, passes.run(function, functions)), ...);
    functions.clear(function, function.getName());
  }
};

Simplifier::Simplifier() : managers_(std::make_unique<Managers>()) {}

Simplifier::~Simplifier() = default;

void Simplifier::simplify(Function& function) {
  const auto countAllocas = [&] { return count_if(function.getEntryBlock(), IsaPred<AllocaInst>); };
  // SROA's time grows as variables times blocks, and reaches a tenth of a second here.
  constexpr std::size_t mostPromotionWork = 1'000'000;
  if (countAllocas() * function.size() > mostPromotionWork) promoteVariables(function);
  // Folding a branch or an index can let SROA promote another variable, which can fold more.
  for (long before = -1; before != 0 && before != countAllocas();) {
    before = countAllocas();
    managers_->run(function, SROAPass(SROAOptions::ModifyCFG));
    const bool finished = countAllocas() == 0;
    runPeepholes(function);
    managers_->run(function, EarlyCSEPass(), SCCPPass(), InstSimplifyPass(), SimplifyCFGPass());
    if (finished) break;
  }
  removeDeadCode(function);
}

void Simplifier::clean(Function& function) {
  runPeepholes(function);
  managers_->run(function, EarlyCSEPass(), InstSimplifyPass());
  removeDeadCode(function);
  managers_->run(function, SimplifyCFGPass());
  runPeepholes(function);
  removeDeadCode(function);
}

void Simplifier::scalarize(Function& function) {
  ScalarizerPass scalarizer;
  scalarizer.setScalarizeLoadStore(true);
  managers_->run(function, scalarizer, InstSimplifyPass());
  removeDeadCode(function);
}

void Simplifier::makeReducible(Function& function) {
  ReversePostOrderTraversal<const Function*> order(&function);
  const DominatorTree dominators(function);
  if (containsIrreducibleCFG<const BasicBlock*>(order, LoopInfo(dominators)))
    managers_->run(function, LowerSwitchPass(), FixIrreduciblePass());
}

void Simplifier::unroll(Function& function) {
  managers_->run(function, LoopUnrollPass(LoopUnrollOptions(2, /*OnlyWhenForced=*/true)));
}

} // namespace kiln::translator
