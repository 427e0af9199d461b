// The passes in order, with the reason for each one's place.
//
//   inline - resolveCalls -+- lowerToReport - legalize -+- finish      plain variant
//                          |  (index checks removed)    +- finish      aliased variant
//                          +- lowerToReport - legalize --- finish      checked variant
//
// `simplify` and `clean` follow the passes that leave something to fold. Only `simplify` runs SROA,
// which may make integers of any width, so it must not run once integers have been legalized.
#include "passes/pipeline.hpp"

#include "model/limits.hpp"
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
#include "passes/inline/lower_exceptions.hpp"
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
#include "passes/simplify/rotate_loops.hpp"
#include "passes/support/root_causes.hpp"

#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace kiln::translator {
namespace {

using namespace llvm;

LoweredVariant copyAs(Mode mode, const LoweredVariant& original) {
  LoweredVariant copy = original;
  ValueToValueMapTy copied;
  copy.mode = mode;
  copy.function = CloneFunction(original.function, copied);
  return copy;
}

/// A kernel that takes only one array or scalar from the host has nothing that could overlap.
bool mayNeedAliased(const LoweredVariant& plain) {
  const auto isFromHost = [](const Parameter& parameter) {
    return parameter.argument.kind <= detail::ArgumentKind::Value;
  };
  return count_if(plain.parameters, isFromHost) > 1 ||
         any_of(plain.uses, [](const detail::Use& use) { return use.patched || use.located; });
}

/// The verifier costs as much as a pass, so it runs only between stages.
void verifyAfter(StringRef stage, const Function& function) {
  std::string flaw;
  raw_string_ostream stream(flaw);
  if (verifyFunction(function, &stream))
    throw Refusal(Problem::Internal, "bad IR after '" + stage.str() + "': " + flaw);
}

} // namespace

LoweredKernel Pipeline::lower(const Kernel& kernel, function_ref<void(LoweredKernel&)> check) {
  faults_.clear();
  try {
    LoweredKernel lowered = lowerKernel(kernel);
    if (lowered.hasPlain()) check(lowered);
    if (faults_.empty()) return lowered;
  } catch (const Refusal& refusal) {
    append_range(faults_, refusal.faults());
  }
  throw Refusal(rootCauses(std::move(faults_), kernel, unit_));
}

LoweredKernel Pipeline::lowerKernel(const Kernel& kernel) {
  Function& entry = *kernel.entry;
  RegionTable regions(*kernel.shape);

  // No later pass or analysis looks across a call.
  run_.printHeading(kernel.name);
  inliner_.flattenEntry(entry);
  run_.printAfter("inline", entry);
  verifyAfter("inline", entry);
  resolveCalls(entry, regions);
  // Only now has the function got all of the user's code, and so all of its tables.
  if (run_("copy-host-tables", copyHostTables, entry, unit_)) simplify(entry);

  // Only a finished variant shows which arrays are open, and their checks come early. So a kernel
  // that has any is lowered again.
  for (;;) {
    ValueToValueMapTy copied;
    LoweredKernel lowered = lowerVariants(
        kernel, unit_.hasManagedHeap ? *CloneFunction(&entry, copied) : entry, regions);
    if (!lowered.hasPlain()) return lowered;
    const std::vector<int> numbers = keepUsedRegions(lowered, regions);
    if (!unit_.hasManagedHeap || !faults_.empty() || !lowered.plain().hasRawArrays())
      return lowered;
    const std::vector<int> open = findOpenArrays_(lowered);
    if (open.empty()) return lowered;
    for (const int region : open) regions.open(find(numbers, region) - numbers.begin());
  }
}

LoweredKernel Pipeline::lowerVariants(const Kernel& kernel, Function& entry, RegionTable& regions) {
  LoweredKernel lowered;
  // A variant is copied as late as it can be, so that the work before that is done once.
  run_.printHeading(kernel.name + ", plain variant");
  LoweredVariant plain;
  plain.function = &entry;
  LoweredVariant checked = copyAs(Mode::Checked, plain);
  const bool hasChecks = run_("remove-index-checks", removeIndexChecks, entry);
  lowerToReport(plain, kernel, regions);
  legalize(entry);
  LoweredVariant aliased = copyAs(Mode::Aliased, plain);
  finish(plain, lowered, regions);
  // The other variants would only find the same faults.
  const bool isRefused = !faults_.empty();
  if (std::ranges::count(faults_, Problem::RecursiveData, &Fault::problem) != 0) return lowered;
  regions.freeze();

  if (!isRefused && mayNeedAliased(plain)) {
    run_.printHeading(kernel.name + ", aliased variant");
    finish(aliased, lowered, regions);
    lowered.variants[1] = std::move(aliased);
  }
  if (!isRefused && hasChecks) {
    run_.printHeading(kernel.name + ", checked variant");
    lowerToReport(checked, kernel, regions);
    legalize(*checked.function);
    finish(checked, lowered, regions);
    lowered.variants[2] = std::move(checked);
  }
  lowered.variants[0] = std::move(plain);
  return lowered;
}

/// Leaves no indirect call, but for those that are marked as problems. Inlining one target may
/// reveal more such calls, or more targets, so this repeats.
void Pipeline::resolveCalls(Function& function, RegionTable& regions) {
  // The offset of a virtual base is in a vtable too, and is read without any call. Only a unit with
  // such a class has a VTT.
  bool mayReadVtables = any_of(function.getParent()->globals(), [](const GlobalVariable& global) {
    return global.getName().starts_with("_ZTT");
  });
  for (unsigned iteration = 0; mayReadVtables || hasIndirectCalls(function); ++iteration) {
    const bool isTooDeep = iteration >= 2 * limits::indirectCallDepth;
    // The points-to analysis follows only scalars, and only through instructions.
    scalarize(function);
    run_("expand-constants", expandConstants, function);
    PointsTo pointsTo(function, regions, unit_);
    // A change makes the analysis stale, so only one of these three may make any. Folding is first,
    // as it gives a direct call with no test.
    mayReadVtables =
        !isTooDeep && run_("fold-vtable-pointers", foldVtablePointers, function, pointsTo);
    if (!mayReadVtables &&
        !run_("promote-indirect-calls", promoteIndirectCalls, function, pointsTo, isTooDeep))
      run_("remove-indirect-calls", removeIndirectCalls, function, pointsTo);
    inlineNewCalls(function);
    verifyAfter("resolve calls", function);
  }
}

/// Turns failures and `printf` into writes to the launch's report.
void Pipeline::lowerToReport(LoweredVariant& variant, const Kernel& kernel, RegionTable& regions) {
  Function& function = *variant.function;
  // Only now is it known what each message needs.
  if (run_("prune-costly-messages", pruneCostlyMessages, function)) simplify(function);
  // Early, so that what a refused initialiser does is not reported too.
  if (run_("refuse-static-initialisers", refuseStaticInitialisers, function, faults_))
    simplify(function);
  run_("lower-printf", lowerPrintf, variant, faults_);
  // These two add failures of their own.
  if (any_of(regions.all(), [](const Region& region) { return region.isOpen; })) {
    scalarize(function);
    run_("expand-constants", expandConstants, function);
    PointsTo pointsTo(function, regions, unit_);
    run_("check-open-arrays", checkOpenArrays, function, pointsTo);
  }
  if (run_("redirect-items", redirectItems, function, faults_)) simplify(function);
  run_("lower-failures", lowerFailures, variant, kernel, unit_);
  verifyAfter("lower failures", function);
  // Both lowerings call the device library, whose report of a failure asks for the item's ids.
  inlineNewCalls(function);
  if (run_("finish-redirecting-items", finishRedirectingItems, function)) simplify(function);
}

/// Leaves no vector, no aggregate and no intrinsic that a device could do without.
void Pipeline::scalarize(Function& function) {
  // First, as it lets SROA promote variables, whose values may be vectors or aggregates.
  if (run_("split-select-loads", splitSelectLoads, function)) simplify(function);
  // An expansion may call the device library, whose code then needs the same treatment.
  for (bool calledLibrary = true; calledLibrary;) {
    // LLVM's scalarizer does not look for vectors inside aggregates.
    run_("split-aggregates", splitAggregates, function);
    if (run_("lower-vectors", lowerVectors, function)) {
      simplifier_.scalarize(function);
      run_.printAfter("scalarize", function);
    }
    // These two take only scalar operations, and the second has no expansions for halves.
    calledLibrary = run_("lower-halves", lowerHalves, function);
    calledLibrary |= run_("expand-intrinsics", expandIntrinsics, function);
    if (calledLibrary) inlineNewCalls(function);
  }
  // Again, as an intrinsic with two results, such as `sadd.with.overflow`, was expanded to a pair.
  run_("split-aggregates", splitAggregates, function);
  // Late, as SROA can split a `memcpy` of a variable, but not the loop that it may become.
  run_("lower-mem-intrinsics", lowerMemIntrinsics, function);
  clean(function);
  verifyAfter("scalarize", function);
}

/// Leaves only the types, accesses and functions that OpenCL has.
void Pipeline::legalize(Function& function) {
  // Early, so that the simplification below folds the copied tests and removes the LCSSA phis.
  run_("rotate-loops", rotateLoops, function);
  scalarize(function);
  run_("lower-atomics", lowerAtomics, function);
  // It takes only scalars, and expanding intrinsics has made calls such as `llvm.rint`.
  run_("lower-math-functions", lowerMathFunctions, function);
  // Every call that has a lowering has now had it. The passes below cannot take what this refuses.
  if (run_("check-legality", checkLegality, function, faults_)) clean(function);
  // A third time, for the pair that stands for each `cmpxchg`, and for refused calls' results.
  run_("split-aggregates", splitAggregates, function);
  run_("legalize-integers", legalizeIntegers, function);
  // The words of a wide integer may be unaligned too.
  run_("split-unaligned", splitUnaligned, function);
  clean(function);
  // For the points-to analysis. It is last, as any simplification would undo it.
  run_("expand-constants", expandConstants, function);
  verifyAfter("legalize", function);
}

/// Removes pointers and work-item functions, and leaves what model/lowered_kernel.hpp describes.
void Pipeline::finish(LoweredVariant& variant, LoweredKernel& kernel, RegionTable& regions) {
  Function& function = *variant.function;
  // The analysis is repeated after each pass that makes new pointers.
  std::optional<PointsTo> pointsTo(std::in_place, function, regions, unit_);
  run_("check-memory", checkMemory, function, *pointsTo, faults_);
  // Such data has thousands of regions, and lowering its accesses would take minutes.
  if (std::ranges::count(faults_, Problem::RecursiveData, &Fault::problem) != 0) return;
  // Only the analysis can tell that a plain pointer leads to a packed member.
  if (run_("infer-alignment", inferAlignment, function, *pointsTo)) {
    run_("split-unaligned", splitUnaligned, function);
    run_("expand-constants", expandConstants, function);
    pointsTo.emplace(function, regions, unit_);
  }
  // While pointers can still be told from integers.
  if (run_("use-host-addresses", useHostAddresses, variant, *pointsTo, faults_)) {
    run_("expand-constants", expandConstants, function);
    verifyAfter("use host addresses", function);
    pointsTo.emplace(function, regions, unit_);
  }
  run_("lower-pointers", lowerPointers, variant, *pointsTo, faults_);
  verifyAfter("lower pointers", function);

  // The built-ins that give pointers are gone, so it can take all that are left.
  run_("lower-work-items", lowerWorkItems, variant, kernel);
  // The last simplification. Another would undo the passes below.
  clean(function);
  // Only now is it known which arrays are used, and so whether the kernel needs groups.
  kernel.usesGroups |= any_of(variant.arrays, [](const Array& array) {
    return array.space == Space::Local && array.placeholder;
  });
  kernel.guardedDims = kernel.usesGroups ? 0 : std::max(kernel.guardedDims, 1U);
  if (kernel.usesGroups || variant.hasRawArrays()) {
    simplifier_.makeReducible(function);
    run_.printAfter("make-reducible", function);
  }
  // A raw array's bounds come from the counts of loops.
  if (variant.mode == Mode::Plain && variant.hasRawArrays())
    run_("hoist-loop-limits", hoistLoopLimits, function);
  if (!kernel.usesGroups) run_("guard-range", guardRange, variant, kernel);
  run_("retype-elements", retypeElements, function);
  // After the last change to control flow, as that may add phis.
  run_("isolate-phi-copies", isolatePhiCopies, function);
  // After the last pass that adds a parameter.
  run_("finalize-interface", finalizeInterface, variant, regions);
  verifyAfter("finish", function);
}

void Pipeline::inlineNewCalls(Function& function) {
  inliner_.flattenAgain(function);
  run_.printAfter("inline", function);
}

void Pipeline::simplify(Function& function) {
  simplifier_.simplify(function);
  run_.printAfter("simplify", function);
}

void Pipeline::clean(Function& function) {
  simplifier_.clean(function);
  run_.printAfter("clean", function);
}

} // namespace kiln::translator
