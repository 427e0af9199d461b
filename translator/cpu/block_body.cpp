#include "cpu/block_body.hpp"

#include "cpu/lane_arithmetic.hpp"
#include "cpu/lane_math.hpp"
#include "merge/mergeable.hpp"
#include "merge/variance.hpp"

#include <llvm/IR/MDBuilder.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::Op;
using detail::Scalar;

/// A longer stretch is not built a second time for blocks whose lanes all agree.
constexpr std::size_t mostStepsInTwoForms = 24;

/// Every IR value in `value`, null or not.
SmallVector<Value**> partsOf(LaneValue& value) {
  SmallVector<Value**> parts{&value.scalar, &value.base, &value.stride, &value.holds};
  for (Value*& vector : value.vectors) parts.push_back(&vector);
  return parts;
}

class BodyBuilder {
public:
  BodyBuilder(LaneBuilder& builder, LaneMemory& memory, const LaneKernel& kernel,
              const BlockSetting& setting)
      : builder_(builder), memory_(memory), kernel_(kernel), steps_(kernel.steps),
        setting_(setting),
        spread_(spreadOf(kernel, builder.form().isWide, builder.form().rows > 1)),
        values_(steps_.size()), lastUses_(steps_.size()) {
    for (const auto& [index, step] : enumerate(steps_)) {
      values_[index].resize(rowsOf(index));
      if (step.op == Op::Constant || step.op == Op::Argument) addInvariant(index);
      if (!kernel.isLive[index]) continue;
      // What a loop carries is used at its end.
      for (const std::int32_t operand : step.operands())
        if (operand >= 0)
          lastUses_[operand] = std::max(lastUses_[operand],
                                        std::cmp_greater(operand, index) ? steps_.size() : index);
    }
  }

  void addSteps(std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end;) {
      const LinearStep& step = steps_[index];
      if (step.op == Op::Guard)
        addGuard(index);
      else if (step.op == Op::Loop)
        addLoop(index);
      else if (isComputed(index))
        addInAllRows(index, {}, builder_.getTrue());
      index = step.op == Op::Guard || step.op == Op::Loop ? step.number : index + 1;
    }
  }

private:
  /// The items that have a mask: none unless `isReached`, and otherwise those in `lanes`.
  struct Active {
    Value* isReached;
    Vectors lanes;
  };

  [[nodiscard]] unsigned rowsOf(std::size_t step) const {
    return spread_.across[step].isUniform() ? 1 : builder_.form().rows;
  }

  [[nodiscard]] LaneValue of(std::int64_t step, unsigned row) const {
    return step < 0 ? LaneValue() : values_[step][values_[step].size() == 1 ? 0 : row];
  }

  /// Whether `add` makes the step's value.
  [[nodiscard]] bool isComputed(std::size_t index) const {
    return kernel_.isLive[index] &&
           !is_contained({Op::Constant, Op::Argument, Op::Carried, Op::Result}, steps_[index].op);
  }

  void addInvariant(std::size_t index) {
    const LinearStep& step = steps_[index];
    Type* type = builder_.typeOf(step.type);
    Value* scalar = Constant::getNullValue(type);
    if (step.op == Op::Argument)
      scalar = builder_.argument(type, kernel_.argumentOf(step.origin));
    else if (type->isIntegerTy())
      scalar = ConstantInt::getSigned(type, step.number);
    else if (const auto* real = dyn_cast_or_null<ConstantFP>(step.origin))
      scalar = ConstantFP::get(type, real->getValue());
    builder_.once([&] { return (values_[index][0] = uniformValue(builder_, scalar)).scalar; });
  }

  Active activeIn(const LaneValue& mask) {
    if (mask.isUniform()) return {mask.scalar, setting_.mask};
    Vectors lanes = builder_.both(setting_.mask, mask.vectors);
    return {builder_.any(lanes), std::move(lanes)};
  }

  Value* isAnyReached(std::int64_t mask) {
    SmallVector<Value*> rows;
    for (const LaneValue& row : values_[mask]) rows.push_back(activeIn(row).isReached);
    return builder_.CreateOr(rows);
  }

  /// Fails unless `holds`, if the step is reached at all.
  void require(Value* holds, Value* isReached) {
    BasicBlock* rest = builder_.newBlock();
    builder_.CreateCondBr(builder_.CreateOr(holds, builder_.CreateNot(isReached)), rest,
                          setting_.failure,
                          MDBuilder(builder_.getContext()).createLikelyBranchWeights());
    builder_.SetInsertPoint(rest);
  }

  /// Builds a branch around `body`. The values in `results` are zero if it is skipped.
  void onlyIf(Value* condition, function_ref<void()> body, ArrayRef<LaneValue*> results) {
    if (condition == builder_.getTrue()) return body();
    BasicBlock* inside = builder_.newBlock();
    BasicBlock* rest = builder_.newBlock();
    BasicBlock* before = builder_.CreateCondBr(condition, inside, rest)->getParent();
    builder_.SetInsertPoint(inside);
    body();
    inside = builder_.CreateBr(rest)->getParent();
    builder_.SetInsertPoint(rest);
    for (LaneValue* result : results)
      for (Value** part : partsOf(*result)) {
        if (!*part || isa<Constant>(*part)) continue;
        PHINode* phi = builder_.CreatePHI((*part)->getType(), 2);
        phi->addIncoming(Constant::getNullValue(phi->getType()), before);
        phi->addIncoming(std::exchange(*part, phi), inside);
      }
  }

  void addGuard(std::size_t guard) {
    std::size_t begin = guard + 1;
    const auto end = std::size_t(steps_[guard].number);
    for (std::size_t index = begin; index < end; ++index) {
      if (steps_[index].op != Op::Expression || !isBarrier(*steps_[index].origin)) continue;
      addGuarded(steps_[guard].a, std::exchange(begin, index + 1), index);
      addBarrier(steps_[guard].a);
    }
    addGuarded(steps_[guard].a, begin, end);
  }

  void addBarrier(std::int32_t mask) {
    Value* isReached = isAnyReached(mask);
    for (const LaneValue& row : values_[mask]) {
      Vectors missing;
      if (!row.isUniform())
        missing = builder_.both(setting_.mask, builder_.each([&](unsigned vector) {
          return builder_.CreateNot(row.vectors[vector]);
        }));
      require(row.isUniform() ? row.scalar : builder_.CreateNot(builder_.any(missing)), isReached);
    }
    onlyIf(isReached, setting_.barrier, {});
  }

  /// What is safe for any item goes before the branch, where it stays a plain series to LLVM.
  void addGuarded(std::int32_t mask, std::size_t begin, std::size_t end) {
    Value* isReached = isAnyReached(mask);
    const bool isSplit = rowsOf(mask) > 1;
    SmallVector<std::int32_t> inside;
    for (std::size_t index = begin; index < end; ++index) {
      const LinearStep& step = steps_[index];
      if (!isComputed(index)) continue;
      const auto isInside = [&](std::int32_t operand) { return binary_search(inside, operand); };
      const bool isAssumed = spread_.along[index].isTested && !spread_.along[index].isGuess;
      if (needsGuard(steps_, step) || (isAssumed && !isSplit) || any_of(step.operands(), isInside))
        inside.push_back(std::int32_t(index));
      else
        addInAllRows(index, {}, isReached);
    }
    if (inside.empty()) return;

    for (unsigned row = 0; row < rowsOf(mask); ++row) {
      SmallVector<LaneValue*> results;
      for (const std::int32_t index : inside)
        for (const auto& [number, value] : enumerate(values_[index]))
          if (lastUses_[index] >= end && (!isSplit || number == row)) results.push_back(&value);
      const auto addFor = [&](const Active& active) {
        const auto body = [&] {
          for (const std::int32_t index : inside)
            if (isSplit)
              values_[index][row] = add(index, row, active.lanes, builder_.getTrue());
            else
              addInAllRows(index, active.lanes, builder_.getTrue());
        };
        onlyIf(active.isReached, body, results);
      };
      const LaneValue truth = of(mask, row);
      const auto masked = [&] { addFor(activeIn(truth)); };
      if (truth.holds && builder_.form().isWide && inside.size() <= mostStepsInTwoForms)
        eitherWay(truth.holds, [&] { addFor({truth.scalar, {}}); }, masked, results);
      else
        masked();
    }
  }

  /// Builds a branch, each side of which sets all of `results`.
  void eitherWay(Value* condition, function_ref<void()> usually, function_ref<void()> otherwise,
                 ArrayRef<LaneValue*> results) {
    const auto places = [&] {
      SmallVector<Value**> all;
      for (LaneValue* result : results)
        copy_if(partsOf(*result), std::back_inserter(all), [](Value** part) { return *part; });
      return all;
    };
    const auto valuesAfter = [&](function_ref<void()> side) {
      side();
      return Vectors(make_pointee_range(places()));
    };
    const Vectors merged = builder_.choose(
        condition, [&] { return valuesAfter(usually); }, [&] { return valuesAfter(otherwise); });
    for (const auto& [place, value] : zip_equal(places(), merged)) *place = value;
  }

  void addInAllRows(std::size_t index, const Vectors& mask, Value* isReached) {
    const LinearStep& step = steps_[index];
    const BlockForm& form = builder_.form();
    if (mask.empty() && form.rows == form.lanes() && accessesColumns(kernel_, spread_, step))
      return addColumns(index);
    for (unsigned row = 0; row < rowsOf(index); ++row)
      values_[index][row] = add(index, row, mask, isReached);
    if (!spread_.across[index].isTested) return;
    SmallVector<Value*> agreements;
    for (unsigned row = 1; row < form.rows; ++row)
      agreements.push_back(
          builder_.CreateICmpEQ(add(index, row, mask, isReached).scalar, values_[index][0].scalar));
    require(builder_.CreateAnd(agreements), isReached);
  }

  void addColumns(std::size_t index) {
    const LinearStep& step = steps_[index];
    if (step.op == Op::Load) {
      for (const auto& [value, row] : zip(values_[index], memory_.loadColumns(step, of(step.a, 0))))
        value.vectors = row;
      return;
    }
    SmallVector<Vectors> rows;
    for (unsigned row = 0; row < builder_.form().rows; ++row)
      rows.push_back(builder_.vectorsOf(of(step.b, row)));
    memory_.storeColumns(step, of(step.a, 0), rows);
  }

  LaneValue add(std::size_t index, unsigned row, const Vectors& mask, Value* isReached) {
    const LinearStep& step = steps_[index];
    if (const int dim = idDimension(step); dim >= 0) {
      Value* first = (step.op == Op::Id ? setting_.globalIds : setting_.localIds)[dim];
      if (row != 0) first = builder_.CreateAdd(first, builder_.getInt64(row));
      return {first, first, std::cmp_equal(dim, kernel_.laneDim) ? builder_.getInt64(1) : nullptr};
    }
    LaneOperands operands{of(step.a, row), of(step.b, row), of(step.c, row)};
    const ArrayRef<LaneValue> given =
        ArrayRef<LaneValue>(operands).take_front(3 - count(step.operands(), detail::Step::none));
    switch (step.op) {
    case Op::Load: {
      if (mask.empty() && loadsRun(kernel_, spread_, index)) {
        const std::size_t loop = kernel_.runs.lookup(index);
        return {.vectors = memory_.loadRun(step, operands[0], rounds_.lookup(loop),
                                           of(steps_[loop].c, row).scalar)};
      }
      const LaneValue value = memory_.load(step, operands[0], row, mask);
      return value.isUniform() ? uniformValue(builder_, value.scalar) : value;
    }
    case Op::Store: memory_.store(step, operands[0], operands[1], row, mask); return {};
    case Op::Atomic: return {.vectors = memory_.update(step, given, mask)};
    case Op::Expression: return addExpression(cast<Instruction>(*step.origin), given, mask);
    case Op::Induction: operands[2] = uniformValue(builder_, rounds_.lookup(step.number)); break;
    default: break;
    }
    const Stride& stride = spread_.along[index];
    LaneValue value = calculate(builder_, step, stride, operands, mask);
    if (value.holds && !stride.isGuess) require(std::exchange(value.holds, nullptr), isReached);
    return value;
  }

  LaneValue addExpression(const Instruction& origin, ArrayRef<LaneValue> operands,
                          const Vectors& mask) {
    if (const std::optional<std::size_t> offset = groupQueryOf(origin))
      return uniformValue(builder_, builder_.given(builder_.getInt64Ty(), *offset));
    const bool isUniform = all_of(operands, std::mem_fn(&LaneValue::isUniform));
    if (concernsShuffles(origin)) {
      const LaneValue zero = uniformValue(builder_, Constant::getNullValue(origin.getType()));
      return isUniform ? zero : LaneValue{.vectors = builder_.vectorsOf(zero)};
    }
    if (isUniform) {
      const SmallVector<Value*> scalars(map_range(operands, std::mem_fn(&LaneValue::scalar)));
      return uniformValue(builder_, compute(builder_, origin, scalars));
    }
    const SmallVector<Vectors> vectors(
        map_range(operands, [&](const LaneValue& operand) { return builder_.vectorsOf(operand); }));
    return {.vectors = compute(builder_, origin, vectors, mask)};
  }

  /// As step `like` keeps its values: one scalar, or vectors.
  Vectors shaped(const LaneValue& value, std::size_t like) {
    return spread_.along[like].isUniform() ? Vectors{value.scalar} : builder_.vectorsOf(value);
  }

  LaneValue unshaped(const Vectors& parts, std::size_t like) {
    return spread_.along[like].isUniform() ? uniformValue(builder_, parts[0])
                                           : LaneValue{.vectors = parts};
  }

  /// What passes from one round of a loop to the next, in one row.
  struct Variable {
    std::size_t step;
    unsigned row;
    Vectors phis;
  };

  void addLoop(std::size_t loop) {
    const auto repeat = std::size_t(steps_[loop].number - 1);
    SmallVector<LaneValue*> results;
    for (std::size_t index = repeat - 1; steps_[index].op == Op::Result; --index)
      if (kernel_.isLive[index])
        for (LaneValue& row : values_[index]) results.push_back(&row);
    onlyIf(isAnyReached(steps_[loop].a), [&] { addRounds(loop, repeat); }, results);
  }

  void addRounds(std::size_t loop, std::size_t repeat) {
    const bool isDivergent = !spread_.along[repeat].isUniform() || rowsOf(repeat) > 1;
    BasicBlock* header = builder_.newBlock();
    std::vector<Variable> variables;
    const auto addVariable = [&](std::size_t step, function_ref<LaneValue(unsigned)> first) {
      for (unsigned row = 0; row < rowsOf(step); ++row) {
        Vectors parts = shaped(first(row), step);
        for (Value*& part : parts) {
          PHINode* phi = PHINode::Create(part->getType(), 2, "", header);
          phi->addIncoming(std::exchange(part, phi), builder_.GetInsertBlock());
        }
        variables.push_back({step, row, parts});
      }
    };
    if (isDivergent)
      addVariable(loop, [&](unsigned row) { return of(steps_[loop].a, row); });
    else
      for (const auto& [row, mask] : enumerate(values_[loop])) {
        mask = of(steps_[loop].a, row);
        if (values_[loop].size() == 1 && mask.isUniform()) mask = {builder_.getTrue()};
      }
    for (std::size_t index = loop + 1; index < repeat; ++index) {
      const LinearStep& step = steps_[index];
      if (!kernel_.isLive[index] || kernel_.depths[index] != kernel_.depths[repeat]) continue;
      if (step.op == Op::Carried) addVariable(index, [&](unsigned row) { return of(step.a, row); });
      if (step.op == Op::Result && isDivergent)
        addVariable(index, [&](unsigned) {
          return LaneValue{Constant::getNullValue(builder_.typeOf(step.type))};
        });
    }
    PHINode* round = PHINode::Create(builder_.getInt64Ty(), 2, "", header);
    round->addIncoming(builder_.getInt64(0), builder_.CreateBr(header)->getParent());
    rounds_[loop] = round;

    builder_.SetInsertPoint(header);
    for (const Variable& variable : variables)
      values_[variable.step][variable.row] = unshaped(variable.phis, variable.step);
    addSteps(loop + 1, repeat);
    for (std::size_t index = repeat - 1; steps_[index].op == Op::Result; --index)
      if (kernel_.isLive[index]) addResult(index, loop, repeat, isDivergent);

    // All are worked out before any is replaced.
    std::vector<Vectors> nexts;
    nexts.reserve(variables.size());
    for (const Variable& variable : variables) nexts.push_back(nextOf(variable, repeat));
    Value* repeats = of(steps_[repeat].a, 0).scalar;
    for (const auto& [variable, next] : zip(variables, nexts)) {
      for (const auto& [phi, part] : zip(variable.phis, next))
        cast<PHINode>(phi)->addIncoming(part, builder_.GetInsertBlock());
      if (variable.step == loop) values_[loop][variable.row] = unshaped(next, loop);
    }
    if (isDivergent) repeats = isAnyReached(std::int64_t(loop));
    round->addIncoming(builder_.CreateAdd(round, builder_.getInt64(1)), builder_.GetInsertBlock());
    BasicBlock* rest = builder_.newBlock();
    builder_.CreateCondBr(repeats, header, rest);
    builder_.SetInsertPoint(rest);
  }

  /// An item keeps what it had in its last round.
  void addResult(std::size_t index, std::size_t loop, std::size_t repeat, bool isDivergent) {
    for (const auto& [row, result] : enumerate(values_[index])) {
      Vectors parts = shaped(of(steps_[index].a, row), index);
      if (isDivergent) {
        const LaneValue mask = of(std::int64_t(loop), row);
        const Vectors old = shaped(result, index);
        // Where a row's lanes leave together, any that is in the loop speaks for them all.
        Value* isIn = spread_.along[repeat].isUniform() ? activeIn(mask).isReached : nullptr;
        for (const auto& [vector, part] : enumerate(parts))
          part = builder_.CreateSelect(isIn ? isIn : builder_.toTruths(mask.vectors[vector]), part,
                                       old[vector]);
      }
      result = unshaped(parts, index);
    }
  }

  Vectors nextOf(const Variable& variable, std::size_t repeat) {
    const LinearStep& step = steps_[variable.step];
    if (step.op != Op::Loop)
      return shaped(of(step.op == Op::Carried ? step.b : std::int64_t(variable.step), variable.row),
                    variable.step);
    Vectors next = shaped(of(steps_[repeat].a, variable.row), variable.step);
    for (const auto& [part, phi] : zip(next, variable.phis)) part = builder_.CreateAnd(phi, part);
    return next;
  }

  LaneBuilder& builder_;
  LaneMemory& memory_;
  const LaneKernel& kernel_;
  const LinearKernel& steps_;
  const BlockSetting& setting_;
  Spread spread_;
  /// For each step, one value for all rows or one for each.
  std::vector<SmallVector<LaneValue, 1>> values_;
  std::vector<std::size_t> lastUses_;
  DenseMap<std::size_t, Value*> rounds_;
};

} // namespace

void buildBlockBody(LaneBuilder& builder, LaneMemory& memory, const LaneKernel& kernel,
                    const BlockSetting& setting) {
  BodyBuilder(builder, memory, kernel, setting).addSteps(0, kernel.steps.size());
}

bool loadsRun(const LaneKernel& kernel, const Spread& spread, std::size_t step) {
  const auto run = kernel.runs.find(step);
  if (run == kernel.runs.end()) return false;
  const LinearStep& loop = kernel.steps[run->second];
  const Stride& along = spread.along[kernel.steps[step].a];
  const bool isFarApart =
      along.kind == Stride::Kind::Variable || along.amount > 4 * sizeOf(kernel.steps[step].type);
  return isFarApart && !along.isGuess && spread.along[loop.c].isUniform() &&
         spread.along[run->second].isUniform() && spread.across[run->second].isUniform();
}

bool accessesColumns(const LaneKernel& kernel, const Spread& spread, const LinearStep& step) {
  if (step.op != Op::Load && step.op != Op::Store) return false;
  const Stride& along = spread.along[step.a];
  return along.kind == Stride::Kind::Variable && !along.isGuess &&
         spread.across[step.a].isExactly(sizeOf(step.type)) && step.type != Scalar::Bool &&
         arrayOf(step, *kernel.variant).space != Space::Private;
}

} // namespace kiln::translator
