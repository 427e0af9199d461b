#include "cpu/plan/lane_plan.hpp"

#include "cpu/plan/library_calls.hpp"

#include <cmath>

namespace kiln::translator {
namespace {

using namespace llvm;
using ir::Op;
using ir::Ref;

// Costs are in instructions for one item, with as many lanes as AVX2 has.
constexpr double inLanes = 1.0 / 8;
constexpr double libraryCall = 20;
constexpr double oneByOne = 4;
constexpr double cacheMiss = 8;
constexpr double iterationsOfLoop = 8;
/// How much longer a loop takes when it must wait for its slowest lane.
constexpr double divergence = 2;
/// Beyond this many copies of instructions, a wide routine takes too long to compile.
constexpr std::size_t mostWideInstructions = 1600;

class CostModel {
public:
  using Test = function_ref<bool(Ref, const ir::Instruction&)>;

  CostModel(const LaneKernel& kernel, const Spread& spread)
      : kernel_(kernel), code_(kernel.code), spread_(spread), isAddress_(code_.size()) {
    for (Ref ref = code_.size(); ref-- > 0;) {
      const ir::Instruction& each = code_[ref];
      if (each.isAccess()) isAddress_[each.operand(0)] = true;
      if (!isAddress_[ref] || !code_.isArithmetic(each)) continue;
      // A loop over the items would only step a pointer for these.
      for (const Ref operand : each.operands)
        if (spread_.along[operand].isRegular() && !spread_.along[operand].isTentative &&
            code_.isArithmetic(code_[operand]))
          isAddress_[operand] = true;
    }
  }

  [[nodiscard]] double costAlone() const {
    return total([&](Ref ref) { return scalarCost(ref); }, 1);
  }
  [[nodiscard]] double costInLanes() const {
    return total([&](Ref ref) { return laneCost(ref); }, divergence);
  }
  [[nodiscard]] double worstCostInLanes() const {
    return total([&](Ref ref) { return worstLaneCost(ref); }, divergence);
  }

  /// Of the live instructions.
  [[nodiscard]] std::size_t count(Test holds) const {
    return count_if(seq(code_.size()),
                    [&](Ref ref) { return kernel_.isLive[ref] && holds(ref, code_[ref]); });
  }
  [[nodiscard]] bool any(Test holds) const { return count(holds) != 0; }

  [[nodiscard]] bool isDivergent(const ir::Instruction& loop) const {
    return !spread_.along[loop.end].isUniform();
  }

  [[nodiscard]] bool hasColumns() const {
    return any(
        [&](Ref, const ir::Instruction& each) { return accessesColumns(kernel_, spread_, each); });
  }

  /// A load in a loop that all rows could share. With `isVector`, one that fills a vector.
  [[nodiscard]] bool sharesLoads(bool isVector) const {
    return any([&](Ref ref, const ir::Instruction& each) {
      return each.op == Op::Load && kernel_.depths[ref] > 0 && spread_.across[ref].isUniform() &&
             !(isVector && spread_.along[ref].isUniform());
    });
  }

  /// A load in a loop for which each lane needs a cache line of its own.
  [[nodiscard]] bool loadsFarApart() const {
    return any([&](Ref ref, const ir::Instruction& each) {
      return each.op == Op::Load && kernel_.depths[ref] > 0 &&
             spread_.along[each.operand(0)].kind == Stride::Kind::Variable;
    });
  }

  /// The accesses for which each item needs a cache line of its own.
  [[nodiscard]] std::size_t countLinesOfItem() const {
    return count([&](Ref, const ir::Instruction& each) {
      return each.isAccess() && spread_.along[each.operand(0)].kind == Stride::Kind::Variable &&
             !accessesColumns(kernel_, spread_, each);
    });
  }

  /// How many vectors the phis of the innermost loops take, for each vector of items.
  [[nodiscard]] std::size_t phiVectors() const {
    const unsigned deepest = *max_element(kernel_.depths);
    const auto phisOfAtLeast = [&](std::int64_t size) {
      return count([&](Ref ref, const ir::Instruction& each) {
        return each.op == Op::Phi && !spread_.along[ref].isUniform() &&
               kernel_.depths[ref] == deepest && sizeOf(each.type) >= size;
      });
    };
    return std::max<std::size_t>(phisOfAtLeast(1) + phisOfAtLeast(8), 1);
  }

private:
  /// The sum of `cost` over the work, with more weight inside loops.
  [[nodiscard]] double total(function_ref<double(Ref)> cost, double divergentFactor) const {
    SmallVector<double> weights{1};
    double sum = 0;
    for (Ref ref = 0; ref < code_.size(); ++ref) {
      const ir::Instruction& each = code_[ref];
      if (each.op == Op::Loop)
        weights.push_back(weights.back() * iterationsOfLoop *
                          (isDivergent(each) ? divergentFactor : 1));
      if (each.op == Op::Repeat) weights.pop_back();
      if (kernel_.isLive[ref] && kernel_.isWork[ref] &&
          !(each.isAccess() && isReport(kernel_.arrayOf(each))))
        sum += weights.back() * cost(ref);
    }
    return sum;
  }

  [[nodiscard]] double scalarCost(Ref ref) const {
    const ir::Instruction& each = code_[ref];
    if (each.isAtomic() && !kernel_.usesGroups && kernel_.accumulatorOf(kernel_.arrayOf(each)))
      return 2;
    if (callsLibrary(each.op) || each.isAtomic()) return libraryCall;
    // Addressing modes do these.
    return isAddress_[ref] || is_contained({Op::SignExtend, Op::ZeroExtend, Op::Truncate}, each.op)
               ? 0
               : 1;
  }

  [[nodiscard]] double laneCost(Ref ref) const {
    const ir::Instruction& each = code_[ref];
    if (each.isAtomic()) {
      const bool isShared = kernel_.arrayOf(each).space == Space::Global &&
                            !kernel_.accumulatorOf(kernel_.arrayOf(each));
      return oneByOne + (isShared ? libraryCall : 0);
    }
    if (loadsSequence(kernel_, spread_, ref)) return 5 * inLanes;
    if (each.isAccess()) return accessCost(each);
    if (callsScalarLibrary(each.op)) return oneByOne + libraryCall;
    if (each.operation().effect == ir::Effect::MayTrap && needsGuard(code_, each) &&
        !spread_.along[ref].isRegular())
      return each.type == ir::Type::I64 ? oneByOne : 1;
    return inLanes * scalarCost(ref) * (sizeOf(each.type) == 8 ? 2 : 1);
  }

  /// Gathers, and all else that goes lane by lane, differ the most between processors and data. A
  /// quotient that a block is taken to share may be of that kind too.
  [[nodiscard]] double worstLaneCost(Ref ref) const {
    const ir::Instruction& each = code_[ref];
    const bool mayBeDivided = each.operation().effect == ir::Effect::MayTrap &&
                              needsGuard(code_, each) && spread_.along[ref].isTentative;
    const double cost = mayBeDivided ? 1 : laneCost(ref);
    return cost < 1 ? cost : 3 * cost;
  }

  [[nodiscard]] double accessCost(const ir::Instruction& access) const {
    const Stride& offset = spread_.along[access.operand(0)];
    const std::int64_t size = sizeOf(access.type);
    if (offset.isUniform() || (offset.kind == Stride::Kind::Constant && offset.amount == size))
      return inLanes;
    if (accessesColumns(kernel_, spread_, access)) return 4 * inLanes;
    if (offset.kind == Stride::Kind::Constant && access.op == Op::Load && offset.amount > 0 &&
        offset.amount <= 4 * size)
      return 4 * inLanes;
    // Each element also has to be put into its lane, or taken out; and may need an address.
    if (offset.isRegular())
      return (access.op == Op::Load ? 1.25 : 2) + (offset.kind == Stride::Kind::Variable ? 0.5 : 0);
    return access.op == Op::Load && size >= 4 ? 1.5 : oneByOne;
  }

  const LaneKernel& kernel_;
  const ir::Kernel& code_;
  const Spread& spread_;
  std::vector<bool> isAddress_;
};

/// Enough independent sums to hide an addition's latency, and no more than fit in the registers.
void fillRegisters(BlockForm& form, const CostModel& model, unsigned dims) {
  const std::size_t sums = form.processor->registers / 2;
  const auto copies = unsigned(std::max<std::size_t>(bit_floor(sums / model.phiVectors()), 1));
  const bool isDivergent = model.any([&](Ref, const ir::Instruction& each) {
    return each.op == Op::Loop && model.isDivergent(each);
  });
  if (isDivergent) {
    form.vectors = 2;
  } else if (dims > 1 && model.sharesLoads(false)) {
    form.vectors = model.loadsFarApart() || copies < 4 ? 1 : 2;
    form.rows = std::min(copies / form.vectors, model.sharesLoads(true) ? 8U : 4U);
  } else if (!model.loadsFarApart()) {
    form.vectors = std::min(copies, 4U);
  }
}

} // namespace

LanePlan::LanePlan(LaneKernel& kernel)
    : kernel_(kernel), spread_(spreadOf(kernel, true, kernel.dims > 1)) {
  if (kernel.dims < 2 || kernel.usesGroups) return;
  const double alongX = CostModel(kernel, spread_).costInLanes();
  kernel.laneDim = 1;
  Spread alongY = spreadOf(kernel, true, true);
  if (CostModel(kernel, alongY).costInLanes() > 0.8 * alongX)
    kernel.laneDim = 0;
  else
    spread_ = std::move(alongY);
}

bool LanePlan::areLanesWorthwhile() const {
  return kernel_.variant->synchronises ||
         CostModel(kernel_, spread_).costInLanes() < 0.75 * CostModel(kernel_, spread_).costAlone();
}

bool LanePlan::mayLanesLose() const {
  const CostModel model(kernel_, spread_);
  return model.worstCostInLanes() > 0.3 * model.costAlone();
}

/// Where items have loops, what a block wastes before it gives up hardly counts.
bool LanePlan::mayWideLose() const {
  return !kernel_.usesGroups && !is_contained(kernel_.depths, 1) &&
         CostModel(kernel_, spread_).any([&](Ref ref, const ir::Instruction&) {
           return spread_.along[ref].isTested && !spread_.along[ref].isGuess;
         });
}

std::optional<BlockForm> LanePlan::chooseWideForm(const Processor& processor) const {
  const unsigned dims = kernel_.dims;
  const CostModel model(kernel_, spread_);
  const std::size_t size =
      model.count([&](Ref ref, const ir::Instruction&) { return kernel_.isWork[ref]; });
  if (!processor.isCommon || size > mostWideInstructions / 2) return std::nullopt;

  BlockForm form{&processor, BlockKind::Wide};
  if (kernel_.usesGroups) {
    // Groups are mostly 16 by 16, or a multiple of 64 in one dimension.
    form.vectors = dims > 1 ? 16 / form.lanes() : 4;
    form.rows = dims > 1 ? 4 : 1;
  } else if (is_contained(kernel_.depths, 1)) {
    fillRegisters(form, model, dims);
  } else if (model.hasColumns()) {
    form.rows = form.lanes();
  } else {
    form.vectors = 2;
  }
  const std::size_t budget = kernel_.variant->privateBytes > 1024
                                 ? 0
                                 : mostWideInstructions / std::max<std::size_t>(size, 1);
  while (form.vectors * form.rows > std::max<std::size_t>(budget, 1))
    (form.rows > 1 ? form.rows : form.vectors) /= 2;
  return form;
}

std::uint32_t LanePlan::chooseStripWidth() const {
  const CostModel model(kernel_, spread_);
  return kernel_.dims > 1 && (model.sharesLoads(true) || model.hasColumns()) ? 64 : 0;
}

std::uint32_t LanePlan::countItemSteps() const {
  if (is_contained(kernel_.depths, 1)) return 0;
  const CostModel model(kernel_, spread_);
  return std::uint32_t(1 + model.costAlone() + cacheMiss * double(model.countLinesOfItem()));
}

} // namespace kiln::translator
