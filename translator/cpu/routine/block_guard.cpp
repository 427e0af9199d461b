#include "cpu/routine/block_guard.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using ir::Op;
using ir::Ref;

/// A longer stretch is not built a second time for blocks whose lanes all agree.
constexpr std::size_t mostInTwoForms = 24;

class GuardBuilder {
public:
  explicit GuardBuilder(BlockValues& values)
      : values_(values), builder_(values.builder()), code_(values.kernel().code),
        spread_(values.spread()) {}

  void build(Ref guard) {
    const Ref mask = code_[guard].operand(0);
    Ref begin = guard + 1;
    for (const Ref barrier : code_.childrenOf(guard, Op::Barrier)) {
      addGuarded(mask, std::exchange(begin, barrier + 1), barrier);
      addBarrier(mask);
    }
    addGuarded(mask, begin, code_[guard].end);
  }

private:
  void addBarrier(Ref mask) {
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
  void addGuarded(Ref mask, Ref begin, Ref end) {
    Value* isReached = values_.isAnyReached(mask);
    const bool isSplit = values_.rowsOf(mask) > 1;
    SmallVector<Ref> inside;
    for (Ref ref = begin; ref < end; ++ref) {
      const ir::Instruction& each = code_[ref];
      if (!values_.isComputed(ref)) continue;
      const auto isInside = [&](Ref operand) { return binary_search(inside, operand); };
      const bool isAssumed = spread_.along[ref].isTested && !spread_.along[ref].isGuess;
      if (needsGuard(code_, each) || (isAssumed && !isSplit) || any_of(each.operands, isInside))
        inside.push_back(ref);
      else
        values_.addInAllRows(ref, {}, isReached);
    }
    if (inside.empty()) return;

    for (unsigned row = 0; row < values_.rowsOf(mask); ++row) {
      SmallVector<LaneValue*> results;
      for (const Ref ref : inside)
        for (const auto& [number, value] : enumerate(values_[ref]))
          if (values_.lastUseOf(ref) >= end && (!isSplit || number == row))
            results.push_back(&value);
      const auto addFor = [&](const BlockValues::Active& active) {
        const auto body = [&] {
          for (const Ref ref : inside)
            if (isSplit)
              values_[ref][row] = values_.add(ref, row, active.lanes, builder_.getTrue());
            else
              values_.addInAllRows(ref, active.lanes, builder_.getTrue());
        };
        values_.onlyIf(active.isReached, body, results);
      };
      const LaneValue truth = values_.of(mask, row);
      const auto masked = [&] { addFor(values_.activeIn(truth)); };
      if (truth.holds && builder_.form().isWide() && inside.size() <= mostInTwoForms)
        values_.eitherWay(truth.holds, [&] { addFor({truth.scalar, {}}); }, masked, results);
      else
        masked();
    }
  }

  BlockValues& values_;
  LaneBuilder& builder_;
  const ir::Kernel& code_;
  const Spread& spread_;
};

} // namespace

void buildGuard(BlockValues& values, Ref guard) { GuardBuilder(values).build(guard); }

} // namespace kiln::translator
