#include "cpu/simd_unit.hpp"

#include "cpu/plan/lane_plan.hpp"
#include "cpu/plan/variant_facts.hpp"
#include "cpu/sink_stores.hpp"
#include "passes/finish/lower_work_items.hpp"

#include <llvm/ADT/StringExtras.h>

namespace kiln::translator {
namespace {

using namespace llvm;

/// In lanes each instruction takes about a millisecond to compile, for all the routines together.
constexpr unsigned mostInLanes = 2000;
constexpr unsigned mostInstructions = VariantIr::mostInstructions;

} // namespace

SimdPolicy simdPolicyOf(const CompilerCommand& command) {
  bool isOptimised = false;
  bool isInstrumented = false;
  std::optional<SimdUse> asked;
  std::string march;
  for (const Option& option : command.options) {
    if (option.role != Role::Compile) continue;
    const std::string joined = join(option.words, "");
    const StringRef flag = joined;
    if (flag.starts_with("-O")) isOptimised = flag != "-O0" && flag != "-Og";
    isInstrumented |= flag.starts_with("-fsanitize=") || flag == "--coverage" ||
                      flag == "-ftest-coverage" || flag == "-fcoverage-mapping";
    if (flag.starts_with("-march=")) march = flag.split('=').second;
    if (flag == "-DKILN_SIMD=0") asked = SimdUse::Never;
    if (flag == "-DKILN_SIMD=1" || flag == "-DKILN_SIMD") asked = SimdUse::Always;
  }
  if (asked) return {*asked};
  return {isOptimised && !isInstrumented ? SimdUse::WhereFaster : SimdUse::Never, march};
}

SimdUnit::SimdUnit(const Module* host, SimdPolicy policy, raw_ostream* trace)
    : host_(host), policy_(std::move(policy)), trace_(trace) {}

MachineCode& SimdUnit::code() { return code_ ? *code_ : code_.emplace(*host_, trace_); }

SimdKernel SimdUnit::add(LoweredKernel& lowered, const VariantIr& plainIr,
                         const std::string& name) {
  SimdKernel result;
  const auto& [plain, aliased, checked] = lowered.variants;
  if (!plain) return result;
  if (policy_.use == SimdUse::Never) {
    result.obstacle = "its unit was built without SIMD code";
    return result;
  }
  const ArrayRef<Processor> all = processorsOf(Triple(host_->getTargetTriple()));
  if (all.empty()) {
    result.obstacle = "there is SIMD code only for x86-64 and AArch64";
    return result;
  }
  result.facts.hasWordAtomics = hasAtomics(*plain);
  result.facts.addresses = addressesFor(lowered);

  std::optional<VariantIr> changedIr;
  if (plainIr.isShort() && sinkStores(*plain->function)) changedIr.emplace(lowered, name);
  if (plain->function->hasFnAttribute(skipLanesAttribute))
    result.obstacle = detail::needsNoLanes;
  else
    addPlain(result, lowered, changedIr ? *changedIr : plainIr, dropOutclassed(all, policy_.march),
             "kiln_" + name + "_");
  if (checked && !obstacleInData(lowered, *checked))
    result.checked = buildRoutine(code(), {.variant = &*checked, .usesGroups = lowered.usesGroups},
                                  {&all.front(), BlockKind::Scalar}, "kiln_" + name + "_checked");
  return result;
}

void SimdUnit::addPlain(SimdKernel& result, const LoweredKernel& lowered, const VariantIr& plainIr,
                        ArrayRef<Processor> processors, const std::string& stem) {
  const LoweredVariant& plain = lowered.plain();
  const auto programFor = [&](const Processor& processor) -> SimdKernel::Program& {
    return result.plain[static_cast<std::size_t>(processor.set)];
  };
  const auto addScalar = [&] {
    programFor(processors.front()).narrow = buildRoutine(
        code(),
        {.variant = &plain, .usesGroups = lowered.usesGroups, .accumulators = result.accumulators},
        {&processors.front(), BlockKind::Scalar}, stem + "scalar");
  };

  if (lowered.worksAlone) {
    result.obstacle = detail::needsNoLanes;
    // Only the host compiler's code could give an exception's text.
    if (plain.failureSites.empty() && plain.function->getInstructionCount() <= mostInLanes &&
        !obstacleInData(lowered, plain))
      addScalar();
    return;
  }
  LaneKernel kernel;
  if (const char* obstacle =
          analyseForLanes(kernel, lowered, plainIr,
                          policy_.use == SimdUse::Always ? mostInstructions : mostInLanes)) {
    result.obstacle = obstacle;
    // Anything is much faster than fibers.
    if (hasBarriers(plain) && plain.function->getInstructionCount() <= mostInstructions &&
        !obstacleInData(lowered, plain))
      addScalar();
    return;
  }
  const LanePlan plan(kernel);
  result.facts.itemSteps = plan.countItemSteps();
  result.accumulators = kernel.accumulators;
  if (policy_.use != SimdUse::Always && !plan.areLanesWorthwhile()) {
    result.obstacle = "its items would gain little from lanes";
    // The host's loop finds every array again for each item, but has better shared atomics.
    if (!lowered.usesGroups && (!result.facts.hasWordAtomics || !result.accumulators.empty()))
      addScalar();
    return;
  }
  result.facts.mayStopAfterStoring = mayStopAfterStoring(kernel);
  result.facts.laneDim = kernel.laneDim;
  result.facts.stripWidth = plan.chooseStripWidth();
  result.facts.isRepeatable = kernel.isRepeatable;
  for (const Processor& processor : processors) {
    SimdKernel::Program& program = programFor(processor);
    program.narrow = buildRoutine(code(), kernel, {&processor}, stem + processor.name);
    if (const std::optional<BlockForm> form = plan.chooseWideForm(processor))
      program.wide = buildRoutine(code(), kernel, *form, stem + processor.name + "_wide");
  }
  if (!hasSameBitsWithoutLanes(kernel)) return;
  result.isRaced = plan.mayLanesLose() || plan.mayWideLose();
  if (plan.mayLanesLose()) addScalarRivals(result, kernel, processors, stem);
}

/// Processors share a routine unless they round differently.
void SimdUnit::addScalarRivals(SimdKernel& result, const LaneKernel& kernel,
                               ArrayRef<Processor> processors, const std::string& stem) {
  const LaneKernel alone{
      .variant = kernel.variant, .accumulators = kernel.accumulators, .mustMatchLanes = true};
  const bool mayFuse = any_of(
      kernel.code, [](const ir::Instruction& each) { return each.has(ir::Instruction::maySplit); });
  Routine routine;
  for (const Processor& processor : processors) {
    if (routine.symbol.empty() || (mayFuse && routine.form.processor->rounds != processor.rounds))
      routine = buildRoutine(code(), alone, {&processor, BlockKind::Scalar},
                             stem + processor.name + "_scalar");
    result.plain[static_cast<std::size_t>(processor.set)].scalar = routine;
  }
}

LinkedCode SimdUnit::link(ArrayRef<SimdKernel*> kernels) {
  if (!code_) return {};
  LinkedCode linked = code_->link();
  const auto place = [&](Routine& routine) {
    if (!routine.symbol.empty()) routine.offset = linked.symbols.at(routine.symbol).offset;
  };
  for (SimdKernel* kernel : kernels) {
    for (SimdKernel::Program& program : kernel->plain) {
      place(program.narrow);
      place(program.wide);
      place(program.scalar);
    }
    place(kernel->checked);
  }
  return linked;
}

} // namespace kiln::translator
