#include "cpu/routine/block_values.hpp"

#include "cpu/lanes/lane_arithmetic.hpp"
#include "cpu/lanes/lane_atomics.hpp"
#include "cpu/lanes/lane_columns.hpp"
#include "cpu/lanes/lane_math.hpp"

#include <llvm/IR/MDBuilder.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using ir::Op;
using ir::Ref;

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
      code_(kernel.code), setting_(setting),
      spread_(spreadOf(kernel, builder.form().isWide(), builder.form().rows > 1)),
      values_(code_.size()), lastUses_(code_.size()) {
  for (Ref ref = 0; ref < code_.size(); ++ref) {
    values_[ref].resize(rowsOf(ref));
    if (code_[ref].operation().family == ir::Family::Leaf) addLeaf(ref);
    if (!kernel.isLive[ref]) continue;
    // A phi's next value is used at its loop's end.
    for (const Ref operand : code_[ref].operands)
      lastUses_[operand] = std::max(lastUses_[operand], operand > ref ? code_.size() : ref);
  }
}

bool BlockValues::isComputed(Ref ref) const {
  return kernel_.isLive[ref] &&
         !is_contained({Op::Constant, Op::Argument, Op::Phi, Op::Result}, code_[ref].op);
}

void BlockValues::addLeaf(Ref ref) {
  const ir::Instruction& leaf = code_[ref];
  Type* type = builder_.typeOf(leaf.type);
  Value* scalar =
      leaf.op == Op::Argument
          ? builder_.argument(type, leaf.number)
          : builder_.CreateBitCast(
                builder_.getInt(APInt(64, leaf.number).trunc(type->getScalarSizeInBits())), type);
  builder_.once([&] { return (values_[ref][0] = uniformValue(builder_, scalar)).scalar; });
}

BlockValues::Active BlockValues::activeIn(const LaneValue& mask) {
  if (mask.isUniform()) return {mask.scalar, setting_.mask};
  Vectors lanes = builder_.both(setting_.mask, mask.vectors);
  return {builder_.any(lanes), std::move(lanes)};
}

Value* BlockValues::isAnyReached(Ref mask) {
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

void BlockValues::addInAllRows(Ref ref, const Vectors& mask, Value* isReached) {
  const BlockForm& form = builder_.form();
  if (mask.empty() && form.rows == form.lanes() && accessesColumns(kernel_, spread_, code_[ref]))
    return addColumns(ref);
  for (unsigned row = 0; row < rowsOf(ref); ++row)
    values_[ref][row] = add(ref, row, mask, isReached);
  if (!spread_.across[ref].isTested) return;
  SmallVector<Value*> agreements;
  for (unsigned row = 1; row < form.rows; ++row)
    agreements.push_back(
        builder_.CreateICmpEQ(add(ref, row, mask, isReached).scalar, values_[ref][0].scalar));
  require(builder_.CreateAnd(agreements), isReached);
}

void BlockValues::addColumns(Ref ref) {
  const ir::Instruction& access = code_[ref];
  const Place place = places_.placeOf(access, of(access.operand(0), 0), 0);
  if (access.op == Op::Load) {
    for (const auto& [value, row] : zip(values_[ref], loadColumns(builder_, place)))
      value.vectors = row;
    return;
  }
  SmallVector<Vectors> rows;
  for (unsigned row = 0; row < builder_.form().rows; ++row)
    rows.push_back(builder_.vectorsOf(of(access.operand(1), row)));
  storeColumns(builder_, place, rows);
}

LaneValue BlockValues::add(Ref ref, unsigned row, const Vectors& mask, Value* isReached) {
  const ir::Instruction& each = code_[ref];
  if (each.operation().family == ir::Family::Query) return addQuery(each, row);
  if (each.op == Op::Iteration) return uniformValue(builder_, iterations_.lookup(each.parent));
  if (each.op == Op::Load) return addLoad(ref, row, mask);
  const LaneOperands operands{of(each.operand(0), row), of(each.operand(1), row),
                              of(each.operand(2), row)};
  const ArrayRef<LaneValue> given = ArrayRef<LaneValue>(operands).take_front(each.operands.size());
  if (each.op == Op::Store) {
    memory_.store(each, operands[0], operands[1], row, mask);
    return {};
  }
  if (each.isAtomic())
    return {.vectors = updateInLanes(builder_, places_, kernel_, ref, given, mask)};
  if (each.op == Op::Shuffle || isComputation(code_, each))
    return addComputation(each, given, mask);
  const Stride& stride = spread_.along[ref];
  LaneValue value = calculate(builder_, code_, each, stride, operands, mask);
  if (value.holds && !stride.isGuess) require(std::exchange(value.holds, nullptr), isReached);
  return value;
}

LaneValue BlockValues::addQuery(const ir::Instruction& query, unsigned row) {
  if (!isId(query)) return uniformValue(builder_, answerQuery(builder_, query));
  Value* first = (query.op == Op::GlobalId ? setting_.globalIds : setting_.localIds)[query.number];
  if (row != 0) first = builder_.CreateAdd(first, builder_.getInt64(row));
  return {first, first,
          std::cmp_equal(query.number, kernel_.laneDim) ? builder_.getInt64(1) : nullptr};
}

LaneValue BlockValues::addLoad(Ref ref, unsigned row, const Vectors& mask) {
  const ir::Instruction& load = code_[ref];
  const LaneValue offset = of(load.operand(0), row);
  if (mask.empty() && loadsSequence(kernel_, spread_, ref)) {
    const Ref loop = kernel_.sequentialLoads.at(ref);
    const Place place = places_.placeOf(load, offset, row);
    return {.vectors = loadSequence(builder_, place, iterations_.lookup(loop),
                                    of(code_[loop].operand(1), row).scalar,
                                    [&] { return memory_.loadStrided(place); })};
  }
  const LaneValue value = memory_.load(load, offset, row, mask);
  return value.isUniform() ? uniformValue(builder_, value.scalar) : value;
}

LaneValue BlockValues::addComputation(const ir::Instruction& each, ArrayRef<LaneValue> operands,
                                      const Vectors& mask) {
  const bool isUniform = all_of(operands, std::mem_fn(&LaneValue::isUniform));
  if (each.op == Op::Shuffle) { // It is never reached.
    const LaneValue zero = uniformValue(builder_, builder_.getInt32(0));
    return isUniform ? zero : LaneValue{.vectors = builder_.vectorsOf(zero)};
  }
  if (isUniform) {
    const SmallVector<Value*> scalars(map_range(operands, std::mem_fn(&LaneValue::scalar)));
    return uniformValue(builder_, compute(builder_, each, scalars));
  }
  const SmallVector<Vectors> vectors(
      map_range(operands, [&](const LaneValue& operand) { return builder_.vectorsOf(operand); }));
  return {.vectors = compute(builder_, code_, each, vectors, mask)};
}

} // namespace kiln::translator
