#include "cpu/lane_memory.hpp"

#include "merge/variance.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;
using detail::InstructionSet;
using detail::SimdCall;

constexpr std::uint64_t cacheLine = 64;
/// Up to here, loading everything in between and shuffling beats loading one by one.
constexpr std::int64_t largestShuffledStride = 4;

bool isWholeElement(const LinearStep& access) {
  const auto& instruction = cast<Instruction>(*access.origin);
  const auto* element = dyn_cast<GetElementPtrInst>(getLoadStorePointerOperand(&instruction));
  return !element ||
         (!element->getSourceElementType()->isStructTy() &&
          instruction.getDataLayout().getTypeAllocSize(element->getSourceElementType()) %
                  sizeOf(access.type) ==
              0);
}

/// The size of all of an array's accesses, or 0 if they may overlap in part.
std::int64_t commonSize(const LaneKernel& kernel, const Array& array) {
  std::int64_t size = 0;
  for (const LinearStep& step : kernel.steps) {
    if (!step.isAccess() || &arrayOf(step, *kernel.variant) != &array) continue;
    if (step.op == detail::Op::Atomic || !isWholeElement(step) ||
        (size != 0 && size != sizeOf(step.type)))
      return 0;
    size = sizeOf(step.type);
  }
  return size;
}

} // namespace

LaneMemory::LaneMemory(LaneBuilder& builder, const LaneKernel& kernel, Value* scratch)
    : builder_(builder), kernel_(kernel), scratch_(scratch) {
  for (const Array& array : kernel.variant->arrays) {
    if (array.space != Space::Private) continue;
    privates_[&array] = {scratchBytes_, commonSize(kernel, array)};
    scratchBytes_ +=
        alignTo(alignTo(array.size, 8) * builder.form().width() * builder.form().rows, cacheLine);
  }
}

Value* LaneMemory::startOf(const Array& array) {
  Value*& start = starts_[&array];
  if (start) return start;
  if (array.space == Space::Table) {
    Constant* bytes = ConstantDataArray::getString(builder_.getContext(), array.bytes, false);
    auto* table = new GlobalVariable(*builder_.routine().getParent(), bytes->getType(), true,
                                     GlobalValue::PrivateLinkage, bytes);
    table->setAlignment(Align(cacheLine));
    return start = table;
  }
  if (array.space == Space::GroupFlag)
    return start = builder_.member(offsetof(SimdCall, groupFlag));

  std::uint32_t argument = kernel_.argumentOf(array.placeholder);
  if (array.space == Space::Local && kernel_.variant->mode != Mode::Plain) {
    const auto& parameters = kernel_.variant->parameters;
    argument = find_if(parameters,
                       [](const Parameter& parameter) {
                         return parameter.argument.kind == detail::ArgumentKind::GroupMemory;
                       }) -
               parameters.begin();
  }
  Value* buffer = builder_.argument(builder_.getPtrTy(), argument);
  if (!array.start) return start = buffer;
  Value* address = builder_.argument(builder_.getInt64Ty(), *array.start);
  return start = builder_.once([&] {
    return builder_.CreatePtrAdd(buffer, builder_.CreateAnd(address, detail::addressOffsetMask));
  });
}

LaneMemory::Place LaneMemory::placeOf(const LinearStep& step, const LaneValue& offset,
                                      unsigned row) {
  const Array& array = arrayOf(step, *kernel_.variant);
  Place place{nullptr, offset, builder_.typeOf(step.type), sizeOf(step.type), false};
  if (array.space != Space::Private) {
    place.array = startOf(array);
    return place;
  }
  const PrivateArray own = privates_.lookup(&array);
  const std::uint64_t width = builder_.form().width();
  const std::uint64_t itemBytes = alignTo(array.size, 8);
  place.array =
      builder_.CreatePtrAdd(scratch_, builder_.getInt64(own.start + row * width * itemBytes));
  Value* scale = builder_.getInt64(own.elementSize != 0 ? width : 1);
  Value* stride = builder_.getInt64(own.elementSize != 0 ? own.elementSize : itemBytes);
  if (offset.isUniform()) {
    Value* base = builder_.CreateMul(offset.base, scale);
    place.offset = {base, base, stride};
    place.isOwn = true;
    return place;
  }
  const Vectors offsets = builder_.vectorsOf(offset);
  const Vectors lanes = builder_.series(builder_.getInt64(0), stride);
  place.offset = {.vectors = builder_.each([&](unsigned vector) {
    return builder_.CreateAdd(builder_.CreateMul(offsets[vector], builder_.splat(scale)),
                              lanes[vector]);
  })};
  return place;
}

Value* LaneMemory::addressOf(const Place& place, unsigned lane) {
  Value* first = builder_.CreatePtrAdd(place.array, place.offset.base);
  return lane == 0 ? first
                   : builder_.CreatePtrAdd(
                         first, builder_.CreateMul(place.offset.stride, builder_.getInt64(lane)));
}

/// Where it can, as an array and narrow indices, since twice as many of those fit a register.
Vectors LaneMemory::addresses(const Place& place) {
  const Vectors offsets = builder_.vectorsOf(place.offset);
  return builder_.each([&](unsigned vector) {
    Value* array = place.array;
    Value* index = offsets[vector];
    Type* element = builder_.getInt8Ty();
    const APInt* known = nullptr;
    if (Value* rest = nullptr; match(index, m_Add(m_Value(rest), m_APInt(known)))) {
      array = builder_.CreatePtrAdd(array, builder_.getInt(*known));
      index = rest;
    }
    if (Value* rest = nullptr; match(index, m_Mul(m_Value(rest), m_APInt(known))) &&
                               known->isStrictlyPositive() && known->ule(cacheLine)) {
      element = ArrayType::get(element, known->getZExtValue());
      index = rest;
    }
    if (auto* widened = dyn_cast<SExtInst>(index)) index = widened->getOperand(0);
    return builder_.CreateGEP(element, array, index);
  });
}

Value* LaneMemory::isContiguous(const Place& place) {
  const auto* stride = dyn_cast_or_null<ConstantInt>(place.offset.stride);
  if (!stride || stride->getSExtValue() != place.size) return builder_.getFalse();
  return place.offset.holds ? place.offset.holds : builder_.getTrue();
}

bool LaneMemory::hasMaskedMoves(const Place& place) const {
  const InstructionSet set = builder_.form().set;
  return set == InstructionSet::Avx512 || (set == InstructionSet::Avx2 && place.size >= 4);
}

LaneValue LaneMemory::load(const LinearStep& step, const LaneValue& offset, unsigned row,
                           const Vectors& mask) {
  const Place place = placeOf(step, offset, row);
  if (place.offset.isUniform())
    return {builder_.CreateAlignedLoad(place.type, addressOf(place, 0), Align())};
  const bool isStrided = place.offset.vectors.empty() && (mask.empty() || place.isOwn);
  return {.vectors = builder_.choose(
              isContiguous(place), [&] { return loadContiguous(place, mask); },
              [&] { return isStrided ? loadStrided(place) : gather(place, mask); })};
}

Vectors LaneMemory::loadContiguous(const Place& place, const Vectors& mask) {
  VectorType* type = builder_.vectorOf(place.type);
  const unsigned lanes = builder_.form().lanes();
  const auto whole = [&] {
    return builder_.each([&](unsigned vector) {
      return builder_.CreateAlignedLoad(type, addressOf(place, vector * lanes), Align());
    });
  };
  if (mask.empty() || place.isOwn) return whole();
  if (!hasMaskedMoves(place))
    return builder_.choose(builder_.all(mask), whole, [&] { return gather(place, mask); });
  return builder_.each([&](unsigned vector) {
    return builder_.CreateMaskedLoad(type, addressOf(place, vector * lanes), Align(),
                                     builder_.toTruths(mask[vector]), Constant::getNullValue(type));
  });
}

Vectors LaneMemory::loadStrided(const Place& place) {
  VectorType* type = builder_.vectorOf(place.type);
  const auto lanes = std::int64_t{builder_.form().lanes()};
  const auto* known = dyn_cast<ConstantInt>(place.offset.stride);
  const std::int64_t stride =
      known && known->getSExtValue() % place.size == 0 ? known->getSExtValue() / place.size : 0;
  return builder_.each([&](unsigned vector) -> Value* {
    const unsigned first = vector * lanes;
    if (stride == -1)
      return builder_.CreateVectorReverse(
          builder_.CreateAlignedLoad(type, addressOf(place, first + lanes - 1), Align()));
    if (stride < 2 || stride > largestShuffledStride) {
      Value* result = PoisonValue::get(type);
      for (unsigned lane = 0; lane < lanes; ++lane)
        result = builder_.CreateInsertElement(
            result, builder_.CreateAlignedLoad(place.type, addressOf(place, first + lane), Align()),
            lane);
      return result;
    }
    // The last part starts early, so as to end with the last lane's element.
    const std::int64_t lastStart = (lanes - 1) * (stride - 1);
    SmallVector<Value*> parts;
    for (std::int64_t part = 0; part < stride; ++part)
      parts.push_back(builder_.CreateAlignedLoad(
          type,
          builder_.CreateConstGEP1_64(place.type, addressOf(place, first),
                                      std::min(part * lanes, lastStart)),
          Align()));
    SmallVector<int> picks;
    for (std::int64_t at = 0; at < lanes * stride; at += stride)
      picks.push_back(int(at < (stride - 1) * lanes ? at : at + stride - 1));
    return builder_.CreateShuffleVector(concatenateVectors(builder_, parts), picks);
  });
}

Vectors LaneMemory::gather(const Place& place, const Vectors& mask) {
  if (place.size < 4 || builder_.form().set == InstructionSet::Baseline)
    return builder_.eachLane(
        mask, builder_.vectorsOf(place.offset), place.type, [&](ArrayRef<Value*> offset) {
          return builder_.CreateAlignedLoad(place.type,
                                            builder_.CreatePtrAdd(place.array, offset[0]), Align());
        });
  VectorType* type = builder_.vectorOf(place.type);
  const Vectors pointers = addresses(place);
  return builder_.each([&](unsigned vector) {
    return builder_.CreateMaskedGather(type, pointers[vector], Align(place.size),
                                       mask.empty() ? nullptr : builder_.toTruths(mask[vector]),
                                       Constant::getNullValue(type));
  });
}

void LaneMemory::store(const LinearStep& step, const LaneValue& offset, const LaneValue& value,
                       unsigned row, const Vectors& mask) {
  const Place place = placeOf(step, offset, row);
  if (place.offset.isUniform() && value.isUniform()) {
    builder_.CreateAlignedStore(value.scalar, addressOf(place, 0), Align());
    return;
  }
  const Vectors values = builder_.vectorsOf(value);
  const Array& array = arrayOf(step, *kernel_.variant);
  const bool mayStream = mask.empty() && kernel_.isOnlyWritten(array) && !kernel_.usesGroups &&
                         builder_.form().width() * place.size >= std::int64_t{cacheLine} &&
                         place.size >= 4;
  builder_.choose(
      isContiguous(place),
      [&] {
        mayStream ? stream(place, values) : storeContiguous(place, values, mask);
        return Vectors();
      },
      [&] {
        scatter(place, values, mask);
        return Vectors();
      });
}

void LaneMemory::storeContiguous(const Place& place, const Vectors& values, const Vectors& mask) {
  const unsigned lanes = builder_.form().lanes();
  const auto whole = [&](const Vectors& vectors) {
    for (const auto& [vector, value] : enumerate(vectors))
      builder_.CreateAlignedStore(value, addressOf(place, vector * lanes), Align());
    return Vectors();
  };
  const auto partly = [&] {
    if (!hasMaskedMoves(place))
      scatter(place, values, mask);
    else
      for (const auto& [vector, value] : enumerate(values))
        builder_.CreateMaskedStore(value, addressOf(place, vector * lanes), Align(),
                                   builder_.toTruths(mask[vector]));
    return Vectors();
  };
  if (!mask.empty() && place.isOwn) {
    const Vectors old = loadContiguous(place, {});
    whole(builder_.each([&](unsigned vector) {
      return builder_.CreateSelect(builder_.toTruths(mask[vector]), values[vector], old[vector]);
    }));
  } else if (!mask.empty() && builder_.form().set == InstructionSet::Avx512) {
    partly();
  } else {
    // AVX2's masked store is very slow on AMD's processors.
    builder_.choose(builder_.all(mask), [&] { return whole(values); }, partly);
  }
}

/// Past the caches, if the launch asks for it. Such stores must be aligned.
void LaneMemory::stream(const Place& place, const Vectors& values) {
  constexpr unsigned alignment = 16;
  Value* streams = builder_.given(builder_.getInt64Ty(), offsetof(SimdCall, streams));
  Value* address = builder_.CreatePtrToInt(addressOf(place, 0), builder_.getInt64Ty());
  Value* isMisaligned = builder_.CreateIsNotNull(builder_.CreateAnd(address, alignment - 1));
  builder_.choose(
      builder_.CreateOr(builder_.CreateIsNull(streams), isMisaligned),
      [&] {
        storeContiguous(place, values, {});
        return Vectors();
      },
      [&] {
        MDNode* mark =
            MDNode::get(builder_.getContext(), ConstantAsMetadata::get(builder_.getInt32(1)));
        for (const auto& [vector, value] : enumerate(values))
          builder_
              .CreateAlignedStore(value, addressOf(place, vector * builder_.form().lanes()),
                                  Align(alignment))
              ->setMetadata(LLVMContext::MD_nontemporal, mark);
        return Vectors();
      });
}

void LaneMemory::scatter(const Place& place, const Vectors& values, const Vectors& mask) {
  const unsigned lanes = builder_.form().lanes();
  if (mask.empty() && place.offset.vectors.empty() && place.offset.stride) {
    for (unsigned lane = 0; lane < builder_.form().width(); ++lane)
      builder_.CreateAlignedStore(builder_.CreateExtractElement(values[lane / lanes], lane % lanes),
                                  addressOf(place, lane), Align());
  } else if (builder_.form().set == InstructionSet::Avx512 && place.size >= 4) {
    for (const auto& [vector, pointers] : enumerate(addresses(place)))
      builder_.CreateMaskedScatter(values[vector], pointers, Align(place.size),
                                   mask.empty() ? nullptr : mask[vector]);
  } else {
    builder_.eachLane(mask, {builder_.vectorsOf(place.offset), values}, nullptr,
                      [&](ArrayRef<Value*> scalars) {
                        return builder_.CreateAlignedStore(
                            scalars[1], builder_.CreatePtrAdd(place.array, scalars[0]), Align());
                      });
  }
}

Vectors LaneMemory::update(const LinearStep& step, ArrayRef<LaneValue> operands,
                           const Vectors& mask) {
  const Array& array = arrayOf(step, *kernel_.variant);
  Type* type = builder_.typeOf(step.type);
  Value* start = startOf(array);
  const SmallVector<Vectors> vectors(
      map_range(operands, [&](const LaneValue& operand) { return builder_.vectorsOf(operand); }));
  const auto* change = dyn_cast<AtomicRMWInst>(step.origin);
  Type* result = step.origin->use_empty() ? nullptr : type;

  const auto alone = [&](ArrayRef<Value*> scalars) {
    Value* address = builder_.CreatePtrAdd(start, scalars[0]);
    Value* old = builder_.CreateLoad(type, address);
    builder_.CreateStore(
        change ? buildAtomicRMWValue(change->getOperation(), builder_, old, scalars[1])
               : builder_.CreateSelect(builder_.CreateICmpEQ(old, scalars[1]), scalars[2], old),
        address);
    return old;
  };
  const auto shared = [&](ArrayRef<Value*> scalars) -> Value* {
    constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;
    Value* address = builder_.CreatePtrAdd(start, scalars[0]);
    if (change)
      return builder_.CreateAtomicRMW(change->getOperation(), address, scalars[1], {}, relaxed);
    return builder_.CreateExtractValue(
        builder_.CreateAtomicCmpXchg(address, scalars[1], scalars[2], {}, relaxed, relaxed), 0);
  };

  // A group stays on one thread.
  Value* isAlone = builder_.getInt1(array.space != Space::Global);
  for (const auto& [bit, accumulator] : enumerate(kernel_.accumulators))
    if (accumulator.argument == kernel_.argumentOf(array.placeholder))
      isAlone = builder_.CreateIsNotNull(builder_.CreateAnd(
          builder_.given(builder_.getInt64Ty(), offsetof(SimdCall, ownAccumulators)),
          std::uint64_t{1} << bit));
  return builder_.choose(
      isAlone, [&] { return builder_.eachLane(mask, vectors, result, alone); },
      [&] { return builder_.eachLane(mask, vectors, result, shared); });
}

/// Each round swaps one bit of the row's number with that bit of the lane's.
Vectors LaneMemory::transposed(Vectors square) {
  const auto side = int(square.size());
  for (int bit = 1; bit < side; bit *= 2) {
    SmallVector<int> low;
    SmallVector<int> high;
    for (int lane = 0; lane < side; ++lane) {
      low.push_back((lane & bit) == 0 ? lane : side + lane - bit);
      high.push_back(low.back() + bit);
    }
    for (int row = 0; row < side; ++row) {
      if ((row & bit) != 0) continue;
      Value* first = square[row];
      square[row] = builder_.CreateShuffleVector(first, square[row + bit], low);
      square[row + bit] = builder_.CreateShuffleVector(first, square[row + bit], high);
    }
  }
  return square;
}

std::vector<Vectors> LaneMemory::loadColumns(const LinearStep& step, const LaneValue& offset) {
  const Place place = placeOf(step, offset, 0);
  const unsigned lanes = builder_.form().lanes();
  std::vector<Vectors> rows(lanes);
  for (unsigned first = 0; first < builder_.form().width(); first += lanes) {
    Vectors columns;
    for (unsigned lane = first; lane < first + lanes; ++lane)
      columns.push_back(builder_.CreateAlignedLoad(builder_.vectorOf(place.type),
                                                   addressOf(place, lane), Align()));
    for (const auto& [row, vector] : zip(rows, transposed(columns))) row.push_back(vector);
  }
  return rows;
}

/// The elements of several rounds are loaded together, and kept on the stack.
Vectors LaneMemory::loadRun(const LinearStep& step, const LaneValue& offset, Value* round,
                            Value* count) {
  const Place place = placeOf(step, offset, 0);
  const std::uint64_t side = builder_.form().lanes();
  VectorType* type = builder_.vectorOf(place.type);
  Type* tileType = ArrayType::get(ArrayType::get(type, side), builder_.form().vectors);
  Value* tile = builder_.once([&] { return builder_.CreateAlloca(tileType); });
  const auto slot = [&](unsigned vector, Value* phase) {
    return builder_.CreateGEP(tileType, tile,
                              {builder_.getInt64(0), builder_.getInt64(vector), phase});
  };
  const auto refill = [&] {
    for (const auto& [phase, vectors] : enumerate(loadColumns(step, offset)))
      for (const auto& [vector, value] : enumerate(vectors))
        builder_.CreateStore(value, slot(vector, builder_.getInt64(phase)));
    return Vectors();
  };
  const auto fromTile = [&] {
    Value* phase = builder_.CreateAnd(round, side - 1);
    builder_.choose(builder_.CreateIsNotNull(phase), [] { return Vectors(); }, refill);
    return builder_.each(
        [&](unsigned vector) { return builder_.CreateLoad(type, slot(vector, phase)); });
  };
  return builder_.choose(builder_.CreateICmpULT(round, builder_.CreateAnd(count, ~(side - 1))),
                         fromTile, [&] { return loadStrided(place); });
}

void LaneMemory::storeColumns(const LinearStep& step, const LaneValue& offset,
                              ArrayRef<Vectors> rows) {
  const Place place = placeOf(step, offset, 0);
  for (unsigned vector = 0; vector < builder_.form().vectors; ++vector) {
    const Vectors square(map_range(rows, [&](const Vectors& row) { return row[vector]; }));
    for (const auto& [lane, column] : enumerate(transposed(square)))
      builder_.CreateAlignedStore(column, addressOf(place, vector * square.size() + lane), Align());
  }
}

} // namespace kiln::translator
