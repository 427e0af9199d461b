#include "tools/llvm_passes.hpp"

#include "passes/failures/check_open_arrays.hpp"
#include "passes/failures/lower_failures.hpp"
#include "passes/failures/lower_printf.hpp"
#include "passes/failures/redirect_items.hpp"
#include "passes/failures/refuse_static_initialisers.hpp"
#include "passes/finish/finalize_interface.hpp"
#include "passes/finish/hoist_loop_limits.hpp"
#include "passes/finish/isolate_phi_copies.hpp"
#include "passes/finish/lower_work_items.hpp"
#include "passes/finish/retype_elements.hpp"
#include "passes/inline/fold_long_double.hpp"
#include "passes/inline/lower_exceptions.hpp"
#include "passes/inline/mark_objections.hpp"
#include "passes/inline/strip_hints.hpp"
#include "passes/inline/substitute_library.hpp"
#include "passes/legalize/check_legality.hpp"
#include "passes/legalize/expand_intrinsics.hpp"
#include "passes/legalize/legalize_integers.hpp"
#include "passes/legalize/lower_atomics.hpp"
#include "passes/legalize/lower_halves.hpp"
#include "passes/legalize/lower_math_functions.hpp"
#include "passes/legalize/lower_mem_intrinsics.hpp"
#include "passes/legalize/lower_vectors.hpp"
#include "passes/legalize/split_aggregates.hpp"
#include "passes/legalize/split_select_loads.hpp"
#include "passes/legalize/split_unaligned.hpp"
#include "passes/pointers/check_memory.hpp"
#include "passes/pointers/host_addresses.hpp"
#include "passes/pointers/infer_alignment.hpp"
#include "passes/pointers/lower_pointers.hpp"
#include "passes/resolve/copy_host_tables.hpp"
#include "passes/resolve/resolve_calls.hpp"
#include "passes/simplify/expand_constants.hpp"
#include "passes/simplify/peepholes.hpp"
#include "passes/simplify/promote_variables.hpp"
#include "passes/simplify/remove_dead_code.hpp"
#include "passes/simplify/rotate_loops.hpp"
#include "passes/support/excise.hpp"

#include <stdexcept>

namespace kiln::translator {

PointsTo& PassContext::pointsTo() {
  if (function.arg_empty())
    throw std::runtime_error("@" + function.getName().str() +
                             " needs an argument, which stands for the kernel object");
  return analysis.emplace(function, regions, unit);
}

llvm::ArrayRef<LlvmPass> llvmPasses() {
  static const std::vector<LlvmPass> passes{
      {"peepholes", [](PassContext& in) { runPeepholes(in.function); }},
      {"promote-variables", [](PassContext& in) { promoteVariables(in.function); }},
      {"remove-dead-code", [](PassContext& in) { removeDeadCode(in.function); }},
      {"expand-constants", [](PassContext& in) { expandConstants(in.function); }},
      {"rotate-loops", [](PassContext& in) { rotateLoops(in.function); }},
      {"simplify", [](PassContext& in) { in.simplifier.simplify(in.function); }},
      {"clean", [](PassContext& in) { in.simplifier.clean(in.function); }},
      {"scalarize", [](PassContext& in) { in.simplifier.scalarize(in.function); }},
      {"make-reducible", [](PassContext& in) { in.simplifier.makeReducible(in.function); }},
      {"mark-objections", [](PassContext& in) { markObjections(in.unit); }},
      {"substitute-library", [](PassContext& in) { substituteLibrary(in.function); }},
      {"strip-hints", [](PassContext& in) { stripHints(in.function, /*isUsers=*/true); }},
      {"excise-computed-gotos", [](PassContext& in) { exciseComputedGotos(in.function); }},
      {"lower-exceptions", [](PassContext& in) { lowerExceptions(in.function); }},
      {"prune-failing-paths", [](PassContext& in) { pruneFailingPaths(in.function); }},
      {"fold-long-double", [](PassContext& in) { foldLongDouble(in.function, in.simplifier); }},
      {"inline", [](PassContext& in) { in.inliner.flattenEntry(in.function); }},
      {"fold-vtable-pointers",
       [](PassContext& in) { foldVtablePointers(in.function, in.pointsTo()); }},
      {"promote-indirect-calls",
       [](PassContext& in) {
         promoteIndirectCalls(in.function, in.pointsTo(), /*isTooDeep=*/false);
       }},
      {"remove-indirect-calls",
       [](PassContext& in) { removeIndirectCalls(in.function, in.pointsTo()); }},
      {"copy-host-tables", [](PassContext& in) { copyHostTables(in.function, in.unit); }},
      {"remove-index-checks", [](PassContext& in) { removeIndexChecks(in.function); }},
      {"prune-costly-messages", [](PassContext& in) { pruneCostlyMessages(in.function); }},
      {"refuse-static-initialisers",
       [](PassContext& in) { refuseStaticInitialisers(in.function, in.faults); }},
      {"lower-printf", [](PassContext& in) { lowerPrintf(in.variant, in.faults); }},
      {"check-open-arrays", [](PassContext& in) { checkOpenArrays(in.function, in.pointsTo()); }},
      {"redirect-items", [](PassContext& in) { redirectItems(in.function, in.faults); }},
      {"lower-failures", [](PassContext& in) { lowerFailures(in.variant, in.kernel, in.unit); }},
      {"finish-redirecting-items", [](PassContext& in) { finishRedirectingItems(in.function); }},
      {"split-select-loads", [](PassContext& in) { splitSelectLoads(in.function); }},
      {"split-aggregates", [](PassContext& in) { splitAggregates(in.function); }},
      {"lower-vectors", [](PassContext& in) { lowerVectors(in.function); }},
      {"lower-halves", [](PassContext& in) { lowerHalves(in.function); }},
      {"expand-intrinsics", [](PassContext& in) { expandIntrinsics(in.function); }},
      {"lower-mem-intrinsics", [](PassContext& in) { lowerMemIntrinsics(in.function); }},
      {"lower-atomics", [](PassContext& in) { lowerAtomics(in.function); }},
      {"lower-math-functions", [](PassContext& in) { lowerMathFunctions(in.function); }},
      {"check-legality", [](PassContext& in) { checkLegality(in.function, in.faults); }},
      {"legalize-integers", [](PassContext& in) { legalizeIntegers(in.function); }},
      {"split-unaligned", [](PassContext& in) { splitUnaligned(in.function); }},
      {"check-memory", [](PassContext& in) { checkMemory(in.function, in.pointsTo(), in.faults); }},
      {"infer-alignment", [](PassContext& in) { inferAlignment(in.function, in.pointsTo()); }},
      {"use-host-addresses",
       [](PassContext& in) { useHostAddresses(in.variant, in.pointsTo(), in.faults); }},
      {"lower-pointers",
       [](PassContext& in) { lowerPointers(in.variant, in.pointsTo(), in.faults); }},
      {"lower-work-items", [](PassContext& in) { lowerWorkItems(in.variant, in.lowered); }},
      {"hoist-loop-limits", [](PassContext& in) { hoistLoopLimits(in.function); }},
      {"guard-range",
       [](PassContext& in) {
         in.lowered.guardedDims = std::max(in.lowered.guardedDims, 1U);
         guardRange(in.variant, in.lowered);
       }},
      {"retype-elements", [](PassContext& in) { retypeElements(in.function); }},
      {"isolate-phi-copies", [](PassContext& in) { isolatePhiCopies(in.function); }},
      {"finalize-interface", [](PassContext& in) { finalizeInterface(in.variant, in.regions); }},
  };
  return passes;
}

} // namespace kiln::translator
