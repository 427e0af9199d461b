#include "cpu/lane_plan.hpp"

#include "cpu/lane_columns.hpp"
#include "cpu/lane_math.hpp"
#include "merge/mergeable.hpp"
#include "merge/variance.hpp"

#include <cmath>

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::Op;
using detail::Scalar;

// Costs are in instructions for one item, with as many lanes as AVX2 has.
constexpr double inLanes = 1.0 / 8;
constexpr double libraryCall = 20;
constexpr double oneByOne = 4;
constexpr double roundsOfLoop = 8;
/// How much longer a loop takes when it must wait for its slowest lane.
constexpr double divergence = 2;
/// Beyond this many copies of steps, a wide routine takes too long to compile.
constexpr std::size_t mostWideSteps = 1600;

bool doesWork(const LinearStep& step) {
  return step.op >= Op::Add && step.op <= Op::Atomic && step.origin != nullptr;
}

double scalarCost(const LinearStep& step) {
  if (step.op == Op::Expression && callsLibrary(cast<Instruction>(*step.origin)))
    return libraryCall;
  if (step.op == Op::Atomic) return libraryCall;
  // Addressing modes do these.
  return step.op == Op::Convert || isa<GetElementPtrInst>(step.origin) ? 0 : 1;
}

/// What a block does in one of its steps.
class StepJudge {
public:
  StepJudge(const LaneKernel& kernel, const Spread& spread) : kernel_(kernel), spread_(spread) {}

  /// The sum of `cost` over the work, with more weight inside loops.
  double total(function_ref<double(std::size_t)> cost, double divergentFactor) const {
    SmallVector<double> weights{1};
    double sum = 0;
    for (const auto& [index, step] : enumerate(kernel_.steps)) {
      if (step.op == Op::Loop)
        weights.push_back(weights.back() * roundsOfLoop *
                          (isDivergent(step) ? divergentFactor : 1));
      if (step.op == Op::Repeat) weights.pop_back();
      if (kernel_.isLive[index] && doesWork(step) &&
          !(step.isAccess() && isReport(arrayOf(step, *kernel_.variant))))
        sum += weights.back() * cost(index);
    }
    return sum;
  }

  [[nodiscard]] double laneCost(std::size_t index) const {
    const LinearStep& step = kernel_.steps[index];
    if (step.op == Op::Atomic) return oneByOne + (isShared(step) ? libraryCall : 0);
    if (loadsRun(kernel_, spread_, index)) return 5 * inLanes;
    if (step.isAccess()) return accessCost(step);
    if (step.op == Op::Expression && callsScalarLibrary(cast<Instruction>(*step.origin)))
      return oneByOne + libraryCall;
    if (needsGuard(kernel_.steps, step) && step.op != Op::Expression &&
        !spread_.along[index].isRegular())
      return step.type == Scalar::Long ? oneByOne : 1;
    return inLanes * scalarCost(step) * (sizeOf(step.type) == 8 ? 2 : 1);
  }

  [[nodiscard]] bool any(function_ref<bool(std::size_t, const LinearStep&)> holds) const {
    return count(holds) != 0;
  }
  [[nodiscard]] std::size_t count(function_ref<bool(std::size_t, const LinearStep&)> holds) const {
    return count_if(enumerate(kernel_.steps), [&](const auto& each) {
      return kernel_.isLive[each.index()] && holds(each.index(), each.value());
    });
  }

  [[nodiscard]] bool isDivergent(const LinearStep& loop) const {
    return !spread_.along[loop.number - 1].isUniform();
  }

  [[nodiscard]] bool hasColumns() const {
    return any([&](std::size_t, const LinearStep& step) {
      return accessesColumns(kernel_, spread_, step);
    });
  }

  /// A load in a loop that all rows could share. With `isVector`, one that fills a vector.
  [[nodiscard]] bool sharesLoads(bool isVector) const {
    return any([&](std::size_t index, const LinearStep& step) {
      return step.op == Op::Load && kernel_.depths[index] > 0 &&
             spread_.across[index].isUniform() && !(isVector && spread_.along[index].isUniform());
    });
  }

  /// A load in a loop for which each lane needs a cache line of its own.
  [[nodiscard]] bool loadsFarApart() const {
    return any([&](std::size_t index, const LinearStep& step) {
      return step.op == Op::Load && kernel_.depths[index] > 0 &&
             spread_.along[step.a].kind == Stride::Kind::Variable;
    });
  }

  /// How many vectors a loop keeps from one round to the next, for each vector of items.
  [[nodiscard]] std::size_t carriedVectors() const {
    const auto carries = [&](std::int64_t size) {
      return count([&](std::size_t index, const LinearStep& step) {
        return step.op == Op::Carried && !spread_.along[index].isUniform() &&
               kernel_.depths[index] == *max_element(kernel_.depths) && sizeOf(step.type) >= size;
      });
    };
    return std::max<std::size_t>(carries(1) + carries(8), 1);
  }

private:
  [[nodiscard]] bool isShared(const LinearStep& atomic) const {
    const Array& array = arrayOf(atomic, *kernel_.variant);
    return array.space == Space::Global &&
           none_of(kernel_.accumulators, [&](const detail::Accumulator& accumulator) {
             return accumulator.argument == kernel_.argumentOf(array.placeholder);
           });
  }

  [[nodiscard]] double accessCost(const LinearStep& step) const {
    const Stride& offset = spread_.along[step.a];
    const std::int64_t size = sizeOf(step.type);
    if (offset.isUniform() || (offset.kind == Stride::Kind::Constant && offset.amount == size))
      return inLanes;
    if (accessesColumns(kernel_, spread_, step)) return 4 * inLanes;
    if (offset.kind == Stride::Kind::Constant && step.op == Op::Load && offset.amount > 0 &&
        offset.amount <= 4 * size)
      return 4 * inLanes;
    return offset.isRegular() ? 1 : step.op == Op::Load && size >= 4 ? 1.5 : oneByOne;
  }

  const LaneKernel& kernel_;
  const Spread& spread_;
};

double costAlone(const LaneKernel& kernel, const Spread& spread) {
  return StepJudge(kernel, spread)
      .total([&](std::size_t step) { return scalarCost(kernel.steps[step]); }, 1);
}

double costInLanes(const LaneKernel& kernel, const Spread& spread) {
  const StepJudge judge(kernel, spread);
  return judge.total([&](std::size_t step) { return judge.laneCost(step); }, divergence);
}

/// Enough independent sums to hide an addition's latency, and no more than fit in the registers.
void fillRegisters(BlockForm& form, const StepJudge& judge, unsigned dims) {
  const std::size_t sums = form.processor->registers / 2;
  const auto copies = unsigned(std::max<std::size_t>(bit_floor(sums / judge.carriedVectors()), 1));
  const bool isDivergent = judge.any([&](std::size_t, const LinearStep& step) {
    return step.op == Op::Loop && judge.isDivergent(step);
  });
  if (isDivergent) {
    form.vectors = 2;
  } else if (dims > 1 && judge.sharesLoads(false)) {
    form.vectors = judge.loadsFarApart() || copies < 4 ? 1 : 2;
    form.rows = std::min(copies / form.vectors, judge.sharesLoads(true) ? 8U : 4U);
  } else if (!judge.loadsFarApart()) {
    form.vectors = std::min(copies, 4U);
  }
}

} // namespace

LanePlan::LanePlan(LaneKernel& kernel)
    : kernel_(kernel), spread_(spreadOf(kernel, true, kernel.dims > 1)) {
  if (kernel.dims < 2 || kernel.usesGroups) return;
  const double alongX = costInLanes(kernel, spread_);
  kernel.laneDim = 1;
  Spread alongY = spreadOf(kernel, true, true);
  if (costInLanes(kernel, alongY) > 0.8 * alongX)
    kernel.laneDim = 0;
  else
    spread_ = std::move(alongY);
}

bool LanePlan::areLanesWorthwhile() const {
  return kernel_.variant->synchronises ||
         costInLanes(kernel_, spread_) < 0.75 * costAlone(kernel_, spread_);
}

std::optional<BlockForm> LanePlan::chooseWideForm(const Processor& processor) const {
  const unsigned dims = kernel_.dims;
  const StepJudge judge(kernel_, spread_);
  const std::size_t size =
      judge.count([](std::size_t, const LinearStep& step) { return doesWork(step); });
  if (!processor.isCommon || size > mostWideSteps / 2) return std::nullopt;

  BlockForm form{&processor, BlockKind::Wide};
  if (kernel_.usesGroups) {
    // Groups are mostly 16 by 16, or a multiple of 64 in one dimension.
    form.vectors = dims > 1 ? 16 / form.lanes() : 4;
    form.rows = dims > 1 ? 4 : 1;
  } else if (is_contained(kernel_.depths, 1)) {
    fillRegisters(form, judge, dims);
  } else if (judge.hasColumns()) {
    form.rows = form.lanes();
  } else {
    form.vectors = 2;
  }
  const std::size_t budget =
      kernel_.variant->privateBytes > 1024 ? 0 : mostWideSteps / std::max<std::size_t>(size, 1);
  while (form.vectors * form.rows > std::max<std::size_t>(budget, 1))
    (form.rows > 1 ? form.rows : form.vectors) /= 2;
  return form;
}

std::uint32_t LanePlan::chooseStripWidth() const {
  const StepJudge judge(kernel_, spread_);
  return kernel_.dims > 1 && (judge.sharesLoads(true) || judge.hasColumns()) ? 64 : 0;
}

std::uint32_t LanePlan::countItemSteps() const {
  return is_contained(kernel_.depths, 1) ? 0 : std::uint32_t(1 + costAlone(kernel_, spread_));
}

} // namespace kiln::translator
