#include "passes/pipeline.hpp"

#include "analysis/coverage.hpp"
#include "model/limits.hpp"
#include "passes/failures/lower_failures.hpp"
#include "passes/failures/lower_printf.hpp"
#include "passes/failures/redirect_items.hpp"
#include "passes/failures/refuse_static_initialisers.hpp"
#include "passes/finish/finalize_interface.hpp"
#include "passes/finish/isolate_phi_copies.hpp"
#include "passes/finish/lower_work_items.hpp"
#include "passes/finish/retype_elements.hpp"
#include "passes/legalize/check_legality.hpp"
#include "passes/legalize/expand_intrinsics.hpp"
#include "passes/legalize/legalize_integers.hpp"
#include "passes/legalize/lower_atomics.hpp"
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

/// With one thing from the host, there is nothing for it to overlap.
bool mayNeedAliased(const LoweredVariant& plain) {
  const auto isFromHost = [](const Parameter& parameter) {
    return parameter.argument.kind <= detail::ArgumentKind::Value;
  };
  return count_if(plain.parameters, isFromHost) > 1 ||
         any_of(plain.uses, [](const detail::Use& use) { return use.patched || use.located; });
}

} // namespace

LoweredKernel Pipeline::lower(const Kernel& kernel) {
  faults_.clear();
  try {
    LoweredKernel lowered = lowerVariants(kernel);
    if (faults_.empty()) return lowered;
  } catch (const Refusal& refusal) {
    append_range(faults_, refusal.faults());
  }
  throw Refusal(rootCauses(std::move(faults_), kernel, unit_));
}

LoweredKernel Pipeline::lowerVariants(const Kernel& kernel) {
  inliner_.flattenEntry(*kernel.entry);
  after("inline", *kernel.entry);

  RegionTable regions(*kernel.shape);
  LoweredVariant plain;
  plain.function = kernel.entry;
  resolveCalls(*plain.function, regions);
  if (copyHostTables(*plain.function, unit_)) simplifier_.simplify(*plain.function);
  LoweredVariant checked = copyAs(Mode::Checked, plain);
  const bool hasChecks = removeIndexChecks(*plain.function);
  prepareVariant(plain, kernel);
  LoweredVariant aliased = copyAs(Mode::Aliased, plain);

  LoweredKernel lowered;
  finishVariant(plain, lowered, regions);
  if (!faults_.empty()) return lowered;
  findCoverage(plain, regions);
  if (mayNeedAliased(plain)) {
    finishVariant(aliased, lowered, regions);
    lowered.variants[1] = std::move(aliased);
  }
  if (hasChecks) {
    prepareVariant(checked, kernel);
    finishVariant(checked, lowered, regions);
    lowered.variants[2] = std::move(checked);
  }
  lowered.variants[0] = std::move(plain);
  keepUsedRegions(lowered, regions);
  return lowered;
}

/// Leaves no vector, no aggregate and no intrinsic that a device could do without.
void Pipeline::makeScalar(Function& function) {
  if (splitSelectLoads(function)) simplifier_.simplify(function);
  for (bool again = true; again;) {
    splitAggregates(function);
    if (lowerVectors(function)) simplifier_.scalarize(function);
    again = expandIntrinsics(function);
    if (again) inliner_.flattenAgain(function);
  }
  splitAggregates(function);
  lowerMemIntrinsics(function);
  simplifier_.clean(function);
  after("make scalar", function);
}

/// Leaves only the types, accesses and functions that OpenCL has.
void Pipeline::makeLegal(Function& function) {
  splitAggregates(function);
  legalizeIntegers(function);
  splitUnaligned(function);
  simplifier_.clean(function);
  expandConstants(function);
  after("make legal", function);
}

void Pipeline::resolveCalls(Function& function, RegionTable& regions) {
  // The offset of a virtual base is in a vtable too, and needs no call to be read.
  bool mayReadVtables = any_of(function.getParent()->globals(), [](const GlobalVariable& global) {
    return global.getName().starts_with("_ZTT");
  });
  for (unsigned round = 0; mayReadVtables || hasIndirectCalls(function); ++round) {
    const bool isTooDeep = round >= 2 * limits::indirectCallDepth;
    makeScalar(function);
    expandConstants(function);
    PointsTo pointsTo(function, regions, unit_);
    mayReadVtables = !isTooDeep && foldVtablePointers(function, pointsTo);
    if (!mayReadVtables && !promoteIndirectCalls(function, pointsTo, isTooDeep))
      removeIndirectCalls(function, pointsTo);
    inliner_.flattenAgain(function);
    after("resolve calls", function);
  }
}

void Pipeline::prepareVariant(LoweredVariant& variant, const Kernel& kernel) {
  Function& function = *variant.function;
  if (refuseStaticInitialisers(function, faults_)) simplifier_.simplify(function);
  lowerPrintf(variant, faults_);
  if (redirectItems(function, faults_)) simplifier_.simplify(function);
  lowerFailures(variant, kernel, unit_);
  after("lower failures", function);
  inliner_.flattenAgain(function);
  if (finishRedirectingItems(function)) simplifier_.simplify(function);
  rotateLoops(function);
  makeScalar(function);
  lowerAtomics(function);
  lowerMathFunctions(function);
  if (checkLegality(function, faults_)) simplifier_.clean(function);
  makeLegal(function);
}

void Pipeline::finishVariant(LoweredVariant& variant, LoweredKernel& kernel, RegionTable& regions) {
  Function& function = *variant.function;
  std::optional<PointsTo> pointsTo(std::in_place, function, regions, unit_);
  checkMemory(function, *pointsTo, faults_);
  // Such data has thousands of regions, and lowering its accesses would take minutes.
  if (std::ranges::count(faults_, Problem::RecursiveData, &Fault::problem) != 0) return;
  if (inferAlignment(function, *pointsTo)) {
    splitUnaligned(function);
    expandConstants(function);
    pointsTo.emplace(function, regions, unit_);
  }
  if (useHostAddresses(variant, *pointsTo, faults_)) {
    expandConstants(function);
    after("use host addresses", function);
    pointsTo.emplace(function, regions, unit_);
  }
  lowerPointers(variant, *pointsTo, faults_);
  after("lower pointers", function);
  lowerWorkItems(variant, kernel);
  simplifier_.clean(function);
  kernel.usesGroups |= any_of(variant.arrays, [](const Array& array) {
    return array.space == Space::Local && array.placeholder;
  });
  kernel.guardedDims = kernel.usesGroups ? 0 : std::max(kernel.guardedDims, 1U);
  if (!kernel.usesGroups)
    guardRange(variant, kernel);
  else
    simplifier_.makeReducible(function);
  retypeElements(function);
  isolatePhiCopies(function);
  finalizeInterface(variant, regions);
  after("finish", function);
}

void Pipeline::after(StringRef pass, const Function& function) const {
  if (trace_) *trace_ << "; after " << pass << '\n' << function << '\n';
  std::string flaw;
  raw_string_ostream stream(flaw);
  if (verifyFunction(function, &stream))
    throw Refusal(Problem::Internal, "bad IR after '" + pass.str() + "': " + flaw);
}

} // namespace kiln::translator
