#include "cpu/lane_kernel.hpp"

#include "cpu/lane_math.hpp"
#include "cpu/variant_facts.hpp"
#include "merge/accumulation.hpp"
#include "merge/mergeable.hpp"
#include "merge/variance.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::Accumulation;
using detail::Op;
using detail::Scalar;

bool hasLaneForm(const LinearStep& step) {
  if (step.isAccess()) return step.type >= Scalar::Char;
  if (step.op != Op::Expression) return true;
  return isBarrier(*step.origin) || groupQueryOf(*step.origin) || concernsShuffles(*step.origin) ||
         idDimension(step) >= 0 ||
         (step.type != Scalar::None && canCompute(cast<Instruction>(*step.origin)));
}

void findRuns(LaneKernel& kernel) {
  const LinearKernel& steps = kernel.steps;
  for (const auto& [loop, header] : enumerate(steps)) {
    if (header.op != Op::Loop || header.c == detail::Step::none) continue;
    const Strides growth = findGrowth(steps, *kernel.variant, loop);
    bool isInEachRound = false;
    for (std::size_t index = loop + 1; std::cmp_less(index, header.number); ++index) {
      const LinearStep& step = steps[index];
      if (step.op == Op::Guard) {
        const LinearStep& mask = steps[step.a];
        isInEachRound = &mask == &header || (mask.op == Op::And && &steps[mask.a] == &header &&
                                             steps[mask.b].op == Op::Stays);
      }
      if (step.op == Op::Load && isInEachRound && growth[step.a].isExactly(sizeOf(step.type)) &&
          !arrayOf(step, *kernel.variant).isWritten &&
          arrayOf(step, *kernel.variant).space != Space::Private)
        kernel.runs[index] = loop;
    }
  }
}

/// The steps on which the flow depends, and the accesses that pass `matters`.
std::vector<bool> findLive(const LaneKernel& kernel, function_ref<bool(const Array&)> matters) {
  const LinearKernel& steps = kernel.steps;
  std::vector<bool> isLive(steps.size());
  SmallVector<std::int32_t> pending;
  for (const auto& [index, step] : enumerate(steps))
    if (is_contained({Op::Guard, Op::Loop, Op::Repeat}, step.op) ||
        (step.isAccess() && step.op != Op::Load && matters(arrayOf(step, *kernel.variant))) ||
        (step.op == Op::Expression && isBarrier(*step.origin)))
      pending.push_back(std::int32_t(index));
  while (!pending.empty()) {
    const std::int32_t index = pending.pop_back_val();
    if (index < 0 || isLive[index]) continue;
    isLive[index] = true;
    const LinearStep& step = steps[index];
    pending.append({step.a, step.b, step.op == Op::Loop ? detail::Step::none : step.c});
    if (const auto run = kernel.runs.find(index); run != kernel.runs.end())
      pending.push_back(steps[run->second].c);
  }
  return isLive;
}

/// A failure's report holds all three ids, whatever the range.
unsigned countDims(const LaneKernel& kernel) {
  const std::vector<bool> isLive =
      findLive(kernel, [](const Array& array) { return !isReport(array); });
  int last = 0;
  for (const auto& [index, step] : enumerate(kernel.steps))
    if (isLive[index]) last = std::max(last, idDimension(step));
  return last + 1;
}

Accumulation accumulationOf(const AtomicRMWInst& update) {
  switch (update.getOperation()) {
  case AtomicRMWInst::And: return Accumulation::And;
  case AtomicRMWInst::Or: return Accumulation::Or;
  case AtomicRMWInst::Xor: return Accumulation::Xor;
  case AtomicRMWInst::Min: return Accumulation::SignedMin;
  case AtomicRMWInst::Max: return Accumulation::SignedMax;
  case AtomicRMWInst::UMin: return Accumulation::UnsignedMin;
  case AtomicRMWInst::UMax: return Accumulation::UnsignedMax;
  default: return Accumulation::Add;
  }
}

void findAccumulators(LaneKernel& kernel) {
  constexpr std::size_t mostAccumulators = 64;
  for (const Array& array : kernel.variant->arrays) {
    const AtomicRMWInst* update = onlyUpdateOf(array, kernel.steps, *kernel.variant);
    if (!update || !update->getType()->isIntegerTy() ||
        kernel.accumulators.size() == mostAccumulators)
      continue;
    kernel.accumulators.push_back({kernel.argumentOf(array.placeholder), accumulationOf(*update),
                                   update->getType()->getIntegerBitWidth() / 8,
                                   identityOf(*update)->getSExtValue()});
  }
}

bool hasLastingEffect(const LaneKernel& kernel, const LinearStep& step) {
  return (step.op == Op::Store || step.op == Op::Atomic) &&
         arrayOf(step, *kernel.variant).space != Space::Private;
}

/// A block can be given up, and run again another way, at any step before this one.
std::size_t pointOfNoReturn(const LaneKernel& kernel, bool hasRows) {
  if (kernel.usesGroups) return 0;
  if (kernel.isRepeatable) return kernel.steps.size();
  std::size_t point = 0;
  bool mayBeSplit = false;
  bool isRowByRow = false;
  for (const auto& [index, step] : enumerate(kernel.steps)) {
    if (step.op == Op::Guard || step.op == Op::Loop) {
      mayBeSplit = hasRows && kernel.steps[step.a].op != Op::Constant;
      isRowByRow = false;
    }
    if (kernel.depths[index] == 0 && !isRowByRow) point = index;
    if (hasLastingEffect(kernel, step)) return point;
    // Where rows may disagree on a guard, each does all that needs it before the next begins.
    isRowByRow |= mayBeSplit && needsGuard(kernel.steps, step);
  }
  return kernel.steps.size();
}

/// The truths on which the first operand of a step of these kinds depends.
std::vector<bool> findTestsOf(const LinearKernel& steps, std::initializer_list<Op> users) {
  std::vector<bool> isTest(steps.size());
  for (std::size_t index = steps.size(); index-- > 0;) {
    const LinearStep& step = steps[index];
    if (is_contained(users, step.op)) isTest[step.a] = true;
    if (!isTest[index] || step.op == Op::Loop) continue;
    for (const std::int32_t operand : step.operands())
      if (operand >= 0 && steps[operand].type == Scalar::Bool) isTest[operand] = true;
  }
  return isTest;
}

} // namespace

std::uint32_t LaneKernel::argumentOf(const Value* placeholder) const {
  const auto found = find_if(variant->parameters, [&](const Parameter& parameter) {
    return parameter.placeholder == placeholder;
  });
  return std::uint32_t(found - variant->parameters.begin());
}

bool LaneKernel::isOnlyWritten(const Array& array) const {
  return array.region >= 0 && !variant->uses[array.region].read;
}

std::string analyseForLanes(LaneKernel& kernel, const LoweredKernel& lowered,
                            unsigned mostInstructions) {
  const LoweredVariant& variant = *lowered.variants[static_cast<std::size_t>(Mode::Plain)];
  if (const char* obstacle = obstacleInData(lowered, variant)) return obstacle;
  Mergeable mergeable = analyseForLockstep(variant, mostInstructions);
  if (!mergeable.obstacle.empty()) return mergeable.obstacle;
  if (!all_of(mergeable.steps, hasLaneForm)) return "it has an operation that lanes lack";

  kernel.variant = &variant;
  kernel.steps = std::move(mergeable.steps);
  if (!lowered.usesGroups) findRuns(kernel);
  kernel.isLive = findLive(kernel, [](const Array&) { return true; });
  kernel.dims = countDims(kernel);
  unsigned depth = 0;
  for (const LinearStep& step : kernel.steps) {
    kernel.depths.push_back(depth);
    depth += int(step.op == Op::Loop) - int(step.op == Op::Repeat);
  }
  kernel.usesGroups = lowered.usesGroups;
  kernel.isRepeatable = !kernel.usesGroups && all_of(kernel.steps, [&](const LinearStep& step) {
    return !hasLastingEffect(kernel, step) || kernel.isOnlyWritten(arrayOf(step, variant));
  });
  findAccumulators(kernel);
  return "";
}

Spread spreadOf(const LaneKernel& kernel, bool isWide, bool hasRows) {
  const LinearKernel& steps = kernel.steps;
  const std::size_t limit = isWide ? pointOfNoReturn(kernel, hasRows) : 0;
  // Items that compare a loop's counter with their ids are sure to disagree in the end.
  const std::vector<bool> endsLoop = findTestsOf(steps, {Op::Repeat});
  const std::vector<bool> branches = findTestsOf(steps, {Op::Guard, Op::Loop});
  const auto mayAssume = [&](std::size_t step) { return step < limit && !endsLoop[step]; };

  Spread spread{{}, Strides(steps.size())};
  const auto along = [&](std::size_t step) {
    return mayAssume(step) ? Speculation::Assume : Speculation::Guess;
  };
  spread.along = findStrides(steps, *kernel.variant, {kernel.laneDim, false, along});
  // Rows have scalars of their own, so all that is worth assuming is that they branch alike.
  const auto across = [&](std::size_t step) {
    return mayAssume(step) && branches[step] && spread.along[step].isUniform() ? Speculation::Assume
                                                                               : Speculation::None;
  };
  if (hasRows) spread.across = findStrides(steps, *kernel.variant, {kernel.rowDim(), true, across});
  return spread;
}

std::int64_t sizeOf(Scalar type) {
  switch (type) {
  case Scalar::Short: return 2;
  case Scalar::Int:
  case Scalar::Float: return 4;
  case Scalar::Long:
  case Scalar::Double: return 8;
  default: return 1;
  }
}

} // namespace kiln::translator
