#include "cpu/block_body.hpp"

#include "cpu/block_guard.hpp"
#include "cpu/lane_arithmetic.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::Op;

class BodyBuilder {
public:
  explicit BodyBuilder(BlockValues& values)
      : values_(values), builder_(values.builder()), kernel_(values.kernel()),
        steps_(values.kernel().steps), spread_(values.spread()) {}

  void addSteps(std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end;) {
      const LinearStep& step = steps_[index];
      if (step.op == Op::Guard)
        buildGuard(values_, index);
      else if (step.op == Op::Loop)
        addLoop(index);
      else if (values_.isComputed(index))
        values_.addInAllRows(index, {}, builder_.getTrue());
      index = step.op == Op::Guard || step.op == Op::Loop ? step.number : index + 1;
    }
  }

private:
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
    values_.onlyIf(values_.isAnyReached(steps_[loop].a), [&] { addRounds(loop, repeat); }, results);
  }

  void addRounds(std::size_t loop, std::size_t repeat) {
    const bool isDivergent = !spread_.along[repeat].isUniform() || values_.rowsOf(repeat) > 1;
    BasicBlock* header = builder_.newBlock();
    std::vector<Variable> variables;
    const auto addVariable = [&](std::size_t step, function_ref<LaneValue(unsigned)> first) {
      for (unsigned row = 0; row < values_.rowsOf(step); ++row) {
        Vectors parts = shaped(first(row), step);
        for (Value*& part : parts) {
          PHINode* phi = PHINode::Create(part->getType(), 2, "", header);
          phi->addIncoming(std::exchange(part, phi), builder_.GetInsertBlock());
        }
        variables.push_back({step, row, parts});
      }
    };
    if (isDivergent)
      addVariable(loop, [&](unsigned row) { return values_.of(steps_[loop].a, row); });
    else
      for (const auto& [row, mask] : enumerate(values_[loop])) {
        mask = values_.of(steps_[loop].a, row);
        if (values_[loop].size() == 1 && mask.isUniform()) mask = {builder_.getTrue()};
      }
    for (std::size_t index = loop + 1; index < repeat; ++index) {
      const LinearStep& step = steps_[index];
      if (!kernel_.isLive[index] || kernel_.depths[index] != kernel_.depths[repeat]) continue;
      if (step.op == Op::Carried)
        addVariable(index, [&](unsigned row) { return values_.of(step.a, row); });
      if (step.op == Op::Result && isDivergent)
        addVariable(index, [&](unsigned) {
          return LaneValue{Constant::getNullValue(builder_.typeOf(step.type))};
        });
    }
    PHINode* round = PHINode::Create(builder_.getInt64Ty(), 2, "", header);
    round->addIncoming(builder_.getInt64(0), builder_.CreateBr(header)->getParent());
    values_.setRound(loop, round);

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
    Value* repeats = values_.of(steps_[repeat].a, 0).scalar;
    for (const auto& [variable, next] : zip(variables, nexts)) {
      for (const auto& [phi, part] : zip(variable.phis, next))
        cast<PHINode>(phi)->addIncoming(part, builder_.GetInsertBlock());
      if (variable.step == loop) values_[loop][variable.row] = unshaped(next, loop);
    }
    if (isDivergent) repeats = values_.isAnyReached(std::int64_t(loop));
    round->addIncoming(builder_.CreateAdd(round, builder_.getInt64(1)), builder_.GetInsertBlock());
    BasicBlock* rest = builder_.newBlock();
    builder_.CreateCondBr(repeats, header, rest);
    builder_.SetInsertPoint(rest);
  }

  /// An item keeps what it had in its last round.
  void addResult(std::size_t index, std::size_t loop, std::size_t repeat, bool isDivergent) {
    for (const auto& [row, result] : enumerate(values_[index])) {
      Vectors parts = shaped(values_.of(steps_[index].a, row), index);
      if (isDivergent) {
        const LaneValue mask = values_.of(std::int64_t(loop), row);
        const Vectors old = shaped(result, index);
        // Where a row's lanes leave together, any that is in the loop speaks for them all.
        Value* isIn =
            spread_.along[repeat].isUniform() ? values_.activeIn(mask).isReached : nullptr;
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
      return shaped(
          values_.of(step.op == Op::Carried ? step.b : std::int64_t(variable.step), variable.row),
          variable.step);
    Vectors next = shaped(values_.of(steps_[repeat].a, variable.row), variable.step);
    for (const auto& [part, phi] : zip(next, variable.phis)) part = builder_.CreateAnd(phi, part);
    return next;
  }

  BlockValues& values_;
  LaneBuilder& builder_;
  const LaneKernel& kernel_;
  const LinearKernel& steps_;
  const Spread& spread_;
};

} // namespace

void buildBlockBody(LaneBuilder& builder, ArrayPlaces& places, const LaneKernel& kernel,
                    const BlockSetting& setting) {
  BlockValues values(builder, places, kernel, setting);
  BodyBuilder(values).addSteps(0, kernel.steps.size());
}

} // namespace kiln::translator
