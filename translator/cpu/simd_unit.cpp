#include "cpu/simd_unit.hpp"

#include "cpu/lane_plan.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Triple.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::InstructionSet;

constexpr std::array setNames{"baseline", "avx2", "avx512"};

/// Each instruction takes about a millisecond to compile, for all the routines together.
unsigned mostInstructions(SimdPolicy policy) {
  return policy == SimdPolicy::Always ? 20'000 : 2000;
}

bool hasWordAtomics(const LaneKernel& kernel) {
  return any_of(kernel.steps, [](const LinearStep& step) { return step.op == detail::Op::Atomic; });
}

} // namespace

SimdPolicy simdPolicyOf(const CompilerCommand& command) {
  bool isOptimised = false;
  bool isInstrumented = false;
  std::optional<SimdPolicy> asked;
  for (const Option& option : command.options) {
    if (option.role != Role::Compile) continue;
    const std::string joined = join(option.words, "");
    const StringRef flag = joined;
    if (flag.starts_with("-O")) isOptimised = flag != "-O0" && flag != "-Og";
    isInstrumented |= flag.starts_with("-fsanitize=") || flag == "--coverage" ||
                      flag == "-ftest-coverage" || flag == "-fcoverage-mapping";
    if (flag == "-DKILN_SIMD=0") asked = SimdPolicy::Never;
    if (flag == "-DKILN_SIMD=1" || flag == "-DKILN_SIMD") asked = SimdPolicy::Always;
  }
  return asked.value_or(isOptimised && !isInstrumented ? SimdPolicy::WhereFaster
                                                       : SimdPolicy::Never);
}

SimdUnit::SimdUnit(const Module* host, SimdPolicy policy, raw_ostream* trace)
    : host_(host), policy_(policy), trace_(trace) {}

MachineCode& SimdUnit::code() { return code_ ? *code_ : code_.emplace(*host_, trace_); }

SimdKernel SimdUnit::add(const LoweredKernel& lowered, const std::string& name) {
  SimdKernel result;
  if (!lowered.variants[0]) return result;
  if (policy_ == SimdPolicy::Never) {
    result.obstacle = "its unit was built without SIMD code";
    return result;
  }
  if (const Triple triple(host_->getTargetTriple());
      triple.getArch() != Triple::x86_64 || !triple.isOSBinFormatELF()) {
    result.obstacle = "there is SIMD code only for x86-64";
    return result;
  }
  addPlain(result, lowered, "kiln_" + name);
  if (LaneKernel checked;
      lowered.variants[static_cast<std::size_t>(Mode::Checked)] &&
      analyseForLanes(checked, lowered, Mode::Checked, mostInstructions(policy_)).empty())
    result.checked = buildRoutine(code(), checked, {}, "kiln_" + name + "_checked");
  return result;
}

void SimdUnit::addPlain(SimdKernel& result, const LoweredKernel& lowered, const std::string& name) {
  LaneKernel kernel;
  result.obstacle = analyseForLanes(kernel, lowered, Mode::Plain, mostInstructions(policy_));
  if (!result.obstacle.empty()) return;
  const unsigned dims = countDims(kernel);
  chooseLaneDim(kernel, dims);
  result.facts.hasWordAtomics = hasWordAtomics(kernel);
  result.facts.itemSteps = countItemSteps(kernel);
  if (policy_ != SimdPolicy::Always && !areLanesWorthwhile(kernel, dims)) {
    result.obstacle = "its items would gain little from lanes";
    return;
  }
  result.facts.laneDim = kernel.laneDim;
  result.facts.stripWidth = chooseStripWidth(kernel, dims);
  result.facts.isRepeatable = kernel.isRepeatable;
  result.accumulators = kernel.accumulators;
  for (const auto& [index, program] : enumerate(result.plain)) {
    const auto set = static_cast<InstructionSet>(index);
    const std::string stem = name + "_" + setNames[index];
    program.narrow = buildRoutine(code(), kernel, {set}, stem);
    // Few machines have nothing better than the baseline, and every routine slows the build.
    if (set == InstructionSet::Baseline) continue;
    if (const std::optional<BlockForm> form = chooseWideForm(kernel, set, dims))
      program.wide = buildRoutine(code(), kernel, *form, stem + "_wide");
  }
}

LinkedCode SimdUnit::link(ArrayRef<SimdKernel*> kernels) {
  if (!code_) return {};
  LinkedCode linked = code_->link();
  const auto place = [&](Routine& routine) {
    const auto symbol = linked.symbols.find(routine.symbol);
    if (symbol == linked.symbols.end())
      routine = {};
    else
      routine.offset = symbol->second.offset;
  };
  for (SimdKernel* kernel : kernels) {
    for (SimdKernel::Program& program : kernel->plain) {
      place(program.narrow);
      place(program.wide);
    }
    place(kernel->checked);
  }
  return linked;
}

} // namespace kiln::translator
