#include "cpu/block_values.hpp"

#include "cpu/lane_arithmetic.hpp"
#include "cpu/lane_atomics.hpp"
#include "cpu/lane_columns.hpp"
#include "cpu/lane_math.hpp"

#include <llvm/IR/MDBuilder.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::Op;

/// Every IR value in `value`, null or not.
SmallVector<Value**> partsOf(LaneValue& value) {
  SmallVector<Value**> parts{&value.scalar, &value.base, &value.stride, &value.holds};
  for (Value*& vector : value.vectors) parts.push_back(&vector);
  return parts;
}

} // namespace

BlockValues::BlockValues(LaneBuilder& builder, ArrayPlaces& places, const LaneKernel& kernel,
                         const BlockSetting& setting)
    : builder_(builder), places_(places), memory_(builder, kernel, places), kernel_(kernel),
      steps_(kernel.steps), setting_(setting),
      spread_(spreadOf(kernel, builder.form().isWide(), builder.form().rows > 1)),
      values_(steps_.size()), lastUses_(steps_.size()) {
  for (const auto& [index, step] : enumerate(steps_)) {
    values_[index].resize(rowsOf(index));
    if (step.op == Op::Constant || step.op == Op::Argument) addInvariant(index);
    if (!kernel.isLive[index]) continue;
    // What a loop carries is used at its end.
    for (const std::int32_t operand : step.operands())
      if (operand >= 0)
        lastUses_[operand] =
            std::max(lastUses_[operand], std::cmp_greater(operand, index) ? steps_.size() : index);
  }
}

bool BlockValues::isComputed(std::size_t index) const {
  return kernel_.isLive[index] &&
         !is_contained({Op::Constant, Op::Argument, Op::Carried, Op::Result}, steps_[index].op);
}

void BlockValues::addInvariant(std::size_t index) {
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

BlockValues::Active BlockValues::activeIn(const LaneValue& mask) {
  if (mask.isUniform()) return {mask.scalar, setting_.mask};
  Vectors lanes = builder_.both(setting_.mask, mask.vectors);
  return {builder_.any(lanes), std::move(lanes)};
}

Value* BlockValues::isAnyReached(std::int64_t mask) {
  SmallVector<Value*> rows;
  for (const LaneValue& row : values_[mask]) rows.push_back(activeIn(row).isReached);
  return builder_.CreateOr(rows);
}

void BlockValues::require(Value* holds, Value* isReached) {
  BasicBlock* rest = builder_.newBlock();
  builder_.CreateCondBr(builder_.CreateOr(holds, builder_.CreateNot(isReached)), rest,
                        setting_.failure,
                        MDBuilder(builder_.getContext()).createLikelyBranchWeights());
  builder_.SetInsertPoint(rest);
}

void BlockValues::onlyIf(Value* condition, function_ref<void()> body,
                         ArrayRef<LaneValue*> results) {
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

void BlockValues::eitherWay(Value* condition, function_ref<void()> usually,
                            function_ref<void()> otherwise, ArrayRef<LaneValue*> results) {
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

void BlockValues::addInAllRows(std::size_t index, const Vectors& mask, Value* isReached) {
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

void BlockValues::addColumns(std::size_t index) {
  const LinearStep& step = steps_[index];
  const Place place = places_.placeOf(step, of(step.a, 0), 0);
  if (step.op == Op::Load) {
    for (const auto& [value, row] : zip(values_[index], loadColumns(builder_, place)))
      value.vectors = row;
    return;
  }
  SmallVector<Vectors> rows;
  for (unsigned row = 0; row < builder_.form().rows; ++row)
    rows.push_back(builder_.vectorsOf(of(step.b, row)));
  storeColumns(builder_, place, rows);
}

LaneValue BlockValues::add(std::size_t index, unsigned row, const Vectors& mask, Value* isReached) {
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
      const std::size_t loop = kernel_.runs.at(index);
      const Place place = places_.placeOf(step, operands[0], row);
      return {.vectors =
                  loadRun(builder_, place, rounds_.lookup(loop), of(steps_[loop].c, row).scalar,
                          [&] { return memory_.loadStrided(place); })};
    }
    const LaneValue value = memory_.load(step, operands[0], row, mask);
    return value.isUniform() ? uniformValue(builder_, value.scalar) : value;
  }
  case Op::Store: memory_.store(step, operands[0], operands[1], row, mask); return {};
  case Op::Atomic: return {.vectors = updateInLanes(builder_, places_, kernel_, step, given, mask)};
  case Op::Expression: return addExpression(cast<Instruction>(*step.origin), given, mask);
  case Op::Induction: operands[2] = uniformValue(builder_, rounds_.lookup(step.number)); break;
  default: break;
  }
  const Stride& stride = spread_.along[index];
  LaneValue value = calculate(builder_, step, stride, operands, mask);
  if (value.holds && !stride.isGuess) require(std::exchange(value.holds, nullptr), isReached);
  return value;
}

LaneValue BlockValues::addExpression(const Instruction& origin, ArrayRef<LaneValue> operands,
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

} // namespace kiln::translator
