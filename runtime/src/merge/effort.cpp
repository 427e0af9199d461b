#include "merge/effort.hpp"

#include "ir/analysis/affine_analysis.hpp"
#include "ir/analysis/dependence.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kiln::detail {

namespace {

using ir::Instruction;
using ir::Op;
using ir::Ref;

constexpr double cacheLineBytes = 128;

/// By how much a value differs between neighbouring threads, in x and in y.
using ThreadStride = std::array<double, 2>;
/// It follows no pattern.
constexpr double scattered = 1e9;

class StrideEstimate {
public:
  explicit StrideEstimate(const ir::Kernel& kernel) : kernel_(kernel), analysis_(kernel) {
    if (kernel.contains(Op::Phi)) variance_ = ir::findVariance(kernel);
    for (Ref ref = 0; ref < kernel.size(); ++ref)
      strides_.push_back({along(ref, 0), along(ref, 1)});
  }

  [[nodiscard]] ThreadStride of(Ref ref) const { return strides_[std::size_t(ref)]; }

private:
  [[nodiscard]] double along(Ref ref, std::size_t dim) const {
    const Instruction& each = kernel_[ref];
    if (each.op == Op::GlobalId || each.op == Op::LocalId || each.op == Op::ThreadId)
      return std::cmp_equal(each.number, dim) ? 1 : 0;
    if (each.op == Op::Phi) return (variance_[std::size_t(ref)] >> dim & 1) * scattered;
    bool varies = false;
    each.forEachUse([&](Ref used) { varies |= of(used)[dim] != 0; });
    // Neighbours mostly share a quotient.
    if (!varies || each.op == Op::PositiveDivide) return 0;
    if (each.range && each.operation().effect == ir::Effect::MayTrap) {
      const bool isRemainder = each.op == Op::UnsignedRemainder || each.op == Op::SignedRemainder;
      return isRemainder ? of(each.operand(0))[dim] : 0;
    }
    if (each.op == Op::ZeroExtend) return of(each.operand(0))[dim];
    if (each.op == Op::Select && isInteger(each.type)) {
      // A clamp seldom takes its bound, which is the simpler side.
      const auto terms = [&](std::size_t side) {
        return analysis_.polynomialOf(each.operand(side)).monomials.size();
      };
      return of(each.operand(terms(1) >= terms(2) ? 1 : 2))[dim];
    }
    if (each.operation().family != ir::Family::Linear) return scattered;
    double total = 0;
    for (const ir::Monomial& monomial : analysis_.polynomialOf(ref).monomials)
      total += along(monomial, dim);
    return total;
  }

  [[nodiscard]] double along(const ir::Monomial& monomial, std::size_t dim) const {
    const auto varies = [&](Ref factor) { return of(factor)[dim] != 0; };
    if (std::ranges::count_if(monomial.factors, varies) == 0) return 0;
    auto stride = double(monomial.scale);
    for (const Ref factor : monomial.factors) {
      const Instruction& each = kernel_[factor];
      stride *= varies(factor) ? of(factor)[dim]
                : each.op == Op::Argument
                    ? double(kernel_.parameters[std::size_t(each.number)].typical)
                    : scattered;
    }
    return std::clamp(stride, -scattered, scattered);
  }

  const ir::Kernel& kernel_;
  ir::AffineAnalysis analysis_;
  std::vector<ir::Dimensions> variance_;
  std::vector<ThreadStride> strides_;
};

double cacheLinesTouched(ThreadStride stride, std::int64_t bytes, std::size_t warpWidth) {
  const auto along = [&](double step, double threads) {
    return std::clamp(std::abs(step) * threads / cacheLineBytes, 1.0, threads);
  };
  const auto width = double(warpWidth);
  // However few lines it touches, a warp takes in one line's worth of bytes at a time.
  return std::max(along(stride[0], width) * along(stride[1], 32 / width), double(bytes) / 8);
}

double sectorsTouched(ThreadStride stride, std::int64_t bytes, std::size_t warpWidth) {
  constexpr double sectorBytes = 32;
  std::array threads{double(warpWidth), 32 / double(warpWidth)};
  for (std::size_t dim = 0; dim < 2; ++dim) {
    stride[dim] = std::abs(stride[dim]);
    if (stride[dim] == 0) threads[dim] = 1;
  }
  const std::size_t along = stride[1] != 0 && stride[1] < stride[0] ? 1 : 0;
  const double straddles = std::fmod(stride[1 - along], sectorBytes) != 0 ? 1 : 0;
  const double span = stride[along] * (threads[along] - 1) + double(bytes);
  return std::min(std::ceil(span / sectorBytes) + straddles, threads[along]) * threads[1 - along];
}

/// Local memory has a bank for each word of a line, and one turn serves a word from each bank.
double turnsOfBanks(ThreadStride stride, std::int64_t bytes, std::size_t warpWidth) {
  const auto threads = double(warpWidth);
  const double step = std::abs(stride[0]);
  const auto whole = std::int64_t(step);
  const double turns =
      step >= scattered
          ? std::sqrt(threads)
          : std::clamp(double(whole & -whole) * threads / cacheLineBytes, 1.0, threads);
  return std::max(turns, double(bytes) / 8);
}

void addTraffic(Effort& effort, const Instruction& access, bool isLocal, ThreadStride stride,
                double times) {
  const std::int64_t bytes = sizeOf(access.type);
  for (std::size_t index = 0; const std::size_t width : warpWidths) {
    Effort::Traffic& traffic = effort.traffic[index++];
    if (isLocal) {
      traffic.local += times * turnsOfBanks(stride, bytes, width);
    } else if (access.op == Op::Load) {
      traffic.loaded += times * cacheLinesTouched(stride, bytes, width);
    } else {
      traffic.stored += times * cacheLinesTouched(stride, bytes, width);
      if (access.op == Op::Store)
        traffic.storedSectors += times * sectorsTouched(stride, bytes, width);
    }
  }
}

/// The table's cost, but where the operands make it cheaper or dearer.
double costOf(const ir::Kernel& kernel, const Instruction& each) {
  const ir::Operation& operation = each.operation();
  if (each.isAtomic() && kernel.arrayOf(each).space == ir::Space::Local) return 4;
  if (operation.effect == ir::Effect::MayTrap && kernel.constantAt(each.operand(1))) return 4;
  if (each.op == Op::PositiveDivide && kernel.constantAt(each.operand(1))) return 3;
  if (each.op == Op::And || each.op == Op::Or) return double(each.operands.size()) / 2;
  if (each.op == Op::Extract) return sizeOf(each.type) < 4 ? 1 : 0;
  const bool computes =
      operation.family == ir::Family::Compute || operation.family == ir::Family::Inexact;
  return operation.cost * (computes && each.type == ir::Type::F64 ? 2 : 1);
}

bool isInGlobalMemory(const ir::Kernel& kernel, const Instruction& each) {
  return each.isAccess() && kernel.arrayOf(each).space <= ir::Space::Constant;
}

/// Whether it gives a value and does nothing else.
bool isPlainValue(const Instruction& each) { return each.operation().effect <= ir::Effect::Reads; }

double mostLiveWords(const ir::Kernel& kernel, const std::vector<bool>& isLive,
                     const std::vector<bool>& isFoldable) {
  ir::Refs lastUses(isLive.size());
  for (Ref ref = kernel.size(); ref-- > 0;) {
    const Instruction& each = kernel[ref];
    if (!isLive[std::size_t(ref)]) continue;
    // What costs nothing is only another name for part of its operand.
    const Ref use = costOf(kernel, each) == 0 ? std::max(ref, lastUses[std::size_t(ref)]) : ref;
    each.forEachUse([&](Ref used) {
      Ref& last = lastUses[std::size_t(used)];
      last = std::max(last, each.op == Op::Phi && used > ref ? kernel[each.parent].end : use);
    });
  }
  std::vector<int> changes(isLive.size());
  for (std::size_t index = 0; index < changes.size(); ++index) {
    const Instruction& each = kernel[Ref(index)];
    // A phi shares its register with the values that it is given.
    if (!isPlainValue(each) || costOf(kernel, each) == 0 || isFoldable[index] ||
        each.type == ir::Type::Bool || lastUses[index] == 0)
      continue;
    const auto words = int((sizeOf(each.type) + 3) / 4);
    changes[index] += words;
    changes[std::size_t(lastUses[index])] -= words;
  }
  int most = 0;
  for (int words = 0; const int change : changes) most = std::max(most, words += change);
  return most;
}

} // namespace

std::size_t localBytesOf(const ir::Kernel& kernel) {
  std::size_t bytes = 0;
  for (const ir::Array& array : kernel.arrays)
    bytes += array.space == ir::Space::Local ? std::size_t(array.size) : 0;
  return bytes;
}

Effort estimateEffort(const ir::Kernel& kernel) {
  const std::vector<bool> isLive = ir::findLive(
      kernel, [](const Instruction& each) { return hasEffect(each) && each.op != Op::Assume; });
  const std::vector<bool> isFoldable = ir::findFoldable(kernel);
  const StrideEstimate strides(kernel);
  Effort effort;
  effort.localBytes = localBytesOf(kernel);
  effort.registers = mostLiveWords(kernel, isLive, isFoldable);
  // What depends on no phi and no load is the same in every iteration, so it is hoisted.
  std::vector<bool> isInvariant(isLive.size());
  std::vector<double> timesRun{1};
  bool isWaiting = false;
  for (Ref ref = 0; ref < kernel.size(); ++ref) {
    const Instruction& each = kernel[ref];
    if (!isLive[std::size_t(ref)]) continue;
    const bool moves = isInGlobalMemory(kernel, each);
    const bool isLocal =
        each.isAccess() && !each.isAtomic() && kernel.arrayOf(each).space == ir::Space::Local;
    bool isHoisted = isPlainValue(each) && !moves && !isLocal;
    each.forEachUse([&](Ref used) { isHoisted = isHoisted && isInvariant[std::size_t(used)]; });
    isInvariant[std::size_t(ref)] = isHoisted;
    // The compiler keeps a place that a loop comes back to in a register, unless it is atomic.
    isHoisted |= moves && !each.isAtomic() && isInvariant[std::size_t(each.operand(0))];

    // A phi costs only its first value.
    const double often = timesRun[timesRun.size() - (each.op == Op::Phi ? 2 : 1)];
    const double times = isHoisted ? std::min(often, 1.0) : often;
    effort.longestLoop = std::max(effort.longestLoop, often);
    if (!isFoldable[std::size_t(ref)] || !isPlainValue(each))
      effort.instructions += costOf(kernel, each) * times;
    if (each.opensRegion()) timesRun.push_back(often * each.weight);
    if (each.closesRegion()) timesRun.pop_back();
    if (each.op == Op::Barrier) effort.barriers += times;
    if (each.opensRegion() || each.closesRegion() || each.op == Op::Barrier) isWaiting = false;
    if (!moves && !isLocal) continue;

    addTraffic(effort, each, isLocal, strides.of(each.operand(0)), times);
    if (each.op != Op::Load || isLocal) continue;
    effort.loads += times;
    if (std::abs(strides.of(each.operand(0))[0]) >= scattered) effort.gathers += times;
    if (!std::exchange(isWaiting, true)) effort.waits += times;
  }
  return effort;
}

} // namespace kiln::detail
