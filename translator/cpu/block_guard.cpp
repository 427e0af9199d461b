#include "cpu/block_guard.hpp"

#include "merge/mergeable.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::Op;

/// A longer stretch is not built a second time for blocks whose lanes all agree.
constexpr std::size_t mostStepsInTwoForms = 24;

class GuardBuilder {
public:
  explicit GuardBuilder(BlockValues& values)
      : values_(values), builder_(values.builder()), steps_(values.kernel().steps),
        spread_(values.spread()) {}

  void build(std::size_t guard) {
    std::size_t begin = guard + 1;
    const auto end = std::size_t(steps_[guard].number);
    for (std::size_t index = begin; index < end; ++index) {
      if (steps_[index].op != Op::Expression || !isBarrier(*steps_[index].origin)) continue;
      addGuarded(steps_[guard].a, std::exchange(begin, index + 1), index);
      addBarrier(steps_[guard].a);
    }
    addGuarded(steps_[guard].a, begin, end);
  }

private:
  void addBarrier(std::int32_t mask) {
    Value* isReached = values_.isAnyReached(mask);
    for (const LaneValue& row : values_[mask]) {
      Vectors missing;
      if (!row.isUniform())
        missing = builder_.both(values_.setting().mask, builder_.each([&](unsigned vector) {
          return builder_.CreateNot(row.vectors[vector]);
        }));
      values_.require(row.isUniform() ? row.scalar : builder_.CreateNot(builder_.any(missing)),
                      isReached);
    }
    values_.onlyIf(isReached, values_.setting().barrier, {});
  }

  /// What is safe for any item goes before the branch, where it stays a plain series to LLVM.
  void addGuarded(std::int32_t mask, std::size_t begin, std::size_t end) {
    Value* isReached = values_.isAnyReached(mask);
    const bool isSplit = values_.rowsOf(mask) > 1;
    SmallVector<std::int32_t> inside;
    for (std::size_t index = begin; index < end; ++index) {
      const LinearStep& step = steps_[index];
      if (!values_.isComputed(index)) continue;
      const auto isInside = [&](std::int32_t operand) { return binary_search(inside, operand); };
      const bool isAssumed = spread_.along[index].isTested && !spread_.along[index].isGuess;
      if (needsGuard(steps_, step) || (isAssumed && !isSplit) || any_of(step.operands(), isInside))
        inside.push_back(std::int32_t(index));
      else
        values_.addInAllRows(index, {}, isReached);
    }
    if (inside.empty()) return;

    for (unsigned row = 0; row < values_.rowsOf(mask); ++row) {
      SmallVector<LaneValue*> results;
      for (const std::int32_t index : inside)
        for (const auto& [number, value] : enumerate(values_[index]))
          if (values_.lastUseOf(index) >= end && (!isSplit || number == row))
            results.push_back(&value);
      const auto addFor = [&](const BlockValues::Active& active) {
        const auto body = [&] {
          for (const std::int32_t index : inside)
            if (isSplit)
              values_[index][row] = values_.add(index, row, active.lanes, builder_.getTrue());
            else
              values_.addInAllRows(index, active.lanes, builder_.getTrue());
        };
        values_.onlyIf(active.isReached, body, results);
      };
      const LaneValue truth = values_.of(mask, row);
      const auto masked = [&] { addFor(values_.activeIn(truth)); };
      if (truth.holds && builder_.form().isWide() && inside.size() <= mostStepsInTwoForms)
        values_.eitherWay(truth.holds, [&] { addFor({truth.scalar, {}}); }, masked, results);
      else
        masked();
    }
  }

  BlockValues& values_;
  LaneBuilder& builder_;
  const LinearKernel& steps_;
  const Spread& spread_;
};

} // namespace

void buildGuard(BlockValues& values, std::size_t guard) { GuardBuilder(values).build(guard); }

} // namespace kiln::translator
