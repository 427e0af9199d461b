#include "cpu/routine/block_body.hpp"

#include "cpu/lanes/lane_arithmetic.hpp"
#include "cpu/routine/block_guard.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using ir::Op;
using ir::Ref;

class BodyBuilder {
public:
  explicit BodyBuilder(BlockValues& values)
      : values_(values), builder_(values.builder()), kernel_(values.kernel()),
        code_(values.kernel().code), spread_(values.spread()) {}

  void addRange(Ref begin, Ref end) {
    for (Ref ref = begin; ref < end; ++ref) {
      const ir::Instruction& each = code_[ref];
      if (each.op == Op::If)
        buildGuard(values_, ref);
      else if (each.op == Op::Loop)
        addLoop(ref);
      else if (values_.isComputed(ref))
        values_.addInAllRows(ref, {}, builder_.getTrue());
      if (each.opensRegion()) ref = each.end;
    }
  }

private:
  /// As instruction `like` keeps its values: one scalar, or vectors.
  Vectors shaped(const LaneValue& value, Ref like) {
    return spread_.along[like].isUniform() ? Vectors{value.scalar} : builder_.vectorsOf(value);
  }

  LaneValue unshaped(const Vectors& parts, Ref like) {
    return spread_.along[like].isUniform() ? uniformValue(builder_, parts[0])
                                           : LaneValue{.vectors = parts};
  }

  [[nodiscard]] ir::Refs liveChildren(Ref loop, Op op) const {
    ir::Refs children = code_.childrenOf(loop, op);
    std::erase_if(children, [&](Ref child) { return !kernel_.isLive[child]; });
    return children;
  }

  /// What passes from one iteration to the next, in one row: a phi, a result, or the loop's mask.
  struct Variable {
    Ref ref;
    unsigned row;
    Vectors phis;
  };

  void addLoop(Ref loop) {
    SmallVector<LaneValue*> results;
    for (const Ref result : liveChildren(loop, Op::Result))
      for (LaneValue& row : values_[result]) results.push_back(&row);
    values_.onlyIf(
        values_.isAnyReached(code_[loop].operand(0)), [&] { addIterations(loop); }, results);
  }

  /// Puts their phis in `header`.
  std::vector<Variable> addVariables(Ref loop, bool isDivergent, BasicBlock& header) {
    std::vector<Variable> variables;
    const auto addVariable = [&](Ref ref) {
      const ir::Instruction& each = code_[ref];
      for (unsigned row = 0; row < values_.rowsOf(ref); ++row) {
        Vectors parts = shaped(each.op == Op::Result
                                   ? LaneValue{Constant::getNullValue(builder_.typeOf(each.type))}
                                   : values_.of(each.operand(0), row),
                               ref);
        for (Value*& part : parts) {
          PHINode* phi = PHINode::Create(part->getType(), 2, "", &header);
          phi->addIncoming(std::exchange(part, phi), builder_.GetInsertBlock());
        }
        variables.push_back({ref, row, parts});
      }
    };
    if (isDivergent) addVariable(loop);
    for_each(liveChildren(loop, Op::Phi), addVariable);
    if (isDivergent) for_each(liveChildren(loop, Op::Result), addVariable);
    return variables;
  }

  void addIterations(Ref loop) {
    const Ref repeat = code_[loop].end;
    const bool isDivergent = !spread_.along[repeat].isUniform() || values_.rowsOf(repeat) > 1;
    BasicBlock* header = builder_.newBlock();
    const std::vector<Variable> variables = addVariables(loop, isDivergent, *header);
    if (!isDivergent)
      for (const auto& [row, mask] : enumerate(values_[loop])) {
        mask = values_.of(code_[loop].operand(0), row);
        if (values_[loop].size() == 1 && mask.isUniform()) mask = {builder_.getTrue()};
      }
    PHINode* iteration = PHINode::Create(builder_.getInt64Ty(), 2, "", header);
    iteration->addIncoming(builder_.getInt64(0), builder_.CreateBr(header)->getParent());
    values_.setIteration(loop, iteration);

    builder_.SetInsertPoint(header);
    for (const Variable& variable : variables)
      values_[variable.ref][variable.row] = unshaped(variable.phis, variable.ref);
    addRange(loop + 1, repeat);
    for (const Ref result : liveChildren(loop, Op::Result)) addResult(result, loop, isDivergent);

    // All are worked out before any is replaced.
    std::vector<Vectors> nexts;
    nexts.reserve(variables.size());
    for (const Variable& variable : variables) nexts.push_back(nextOf(variable));
    Value* repeats = values_.of(code_[repeat].operand(0), 0).scalar;
    for (const auto& [variable, next] : zip(variables, nexts)) {
      for (const auto& [phi, part] : zip(variable.phis, next))
        cast<PHINode>(phi)->addIncoming(part, builder_.GetInsertBlock());
      if (variable.ref == loop) values_[loop][variable.row] = unshaped(next, loop);
    }
    if (isDivergent) repeats = values_.isAnyReached(loop);
    iteration->addIncoming(builder_.CreateAdd(iteration, builder_.getInt64(1)),
                           builder_.GetInsertBlock());
    BasicBlock* rest = builder_.newBlock();
    builder_.CreateCondBr(repeats, header, rest);
    builder_.SetInsertPoint(rest);
  }

  /// An item keeps what it had in its last iteration.
  void addResult(Ref ref, Ref loop, bool isDivergent) {
    for (const auto& [row, result] : enumerate(values_[ref])) {
      Vectors parts = shaped(values_.of(code_[ref].operand(0), row), ref);
      if (isDivergent) {
        const LaneValue mask = values_.of(loop, row);
        const Vectors old = shaped(result, ref);
        // Where a row's lanes leave together, any that is in the loop speaks for them all.
        Value* isIn =
            spread_.along[code_[loop].end].isUniform() ? values_.activeIn(mask).isReached : nullptr;
        for (const auto& [vector, part] : enumerate(parts))
          part = builder_.CreateSelect(isIn ? isIn : builder_.toTruths(mask.vectors[vector]), part,
                                       old[vector]);
      }
      result = unshaped(parts, ref);
    }
  }

  Vectors nextOf(const Variable& variable) {
    const ir::Instruction& each = code_[variable.ref];
    const Ref source = each.op == Op::Loop  ? code_[each.end].operand(0)
                       : each.op == Op::Phi ? each.operand(1)
                                            : variable.ref;
    Vectors next = shaped(values_.of(source, variable.row), variable.ref);
    if (each.op == Op::Loop)
      for (const auto& [part, phi] : zip(next, variable.phis)) part = builder_.CreateAnd(phi, part);
    return next;
  }

  BlockValues& values_;
  LaneBuilder& builder_;
  const LaneKernel& kernel_;
  const ir::Kernel& code_;
  const Spread& spread_;
};

} // namespace

void buildBlockBody(LaneBuilder& builder, ArrayPlaces& places, const LaneKernel& kernel,
                    const BlockSetting& setting) {
  BlockValues values(builder, places, kernel, setting);
  BodyBuilder(values).addRange(0, kernel.code.size());
}

} // namespace kiln::translator
