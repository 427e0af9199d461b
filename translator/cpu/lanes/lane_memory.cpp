#include "cpu/lanes/lane_memory.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;
using detail::SimdCall;

/// Up to here, loading everything in between and shuffling beats loading one by one.
constexpr std::int64_t largestShuffledStride = 4;
constexpr std::int64_t wordBytes = 4;
constexpr std::int64_t pieceBytes = 16;

} // namespace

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
  return masking_ == Masking::All || (masking_ == Masking::Words && place.size >= 4);
}

LaneValue LaneMemory::load(const ir::Instruction& access, const LaneValue& offset, unsigned row,
                           const Vectors& mask) {
  const Place place = places_.placeOf(access, offset, row);
  if (place.offset.isUniform())
    return {builder_.CreateAlignedLoad(place.type, place.addressOf(builder_, 0), Align())};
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
      return builder_.CreateAlignedLoad(type, place.addressOf(builder_, vector * lanes), Align());
    });
  };
  if (mask.empty() || place.isOwn) return whole();
  if (!hasMaskedMoves(place))
    return builder_.choose(builder_.all(mask), whole, [&] { return gather(place, mask); });
  return builder_.each([&](unsigned vector) {
    return builder_.CreateMaskedLoad(type, place.addressOf(builder_, vector * lanes), Align(),
                                     builder_.toTruths(mask[vector]), Constant::getNullValue(type));
  });
}

/// For elements of 8 or 16 bits, up to a word apart. Bytes move cheaply only within a piece of a
/// register, so each piece is loaded for its own lanes, and they get a word each.
Value* LaneMemory::loadSmall(const Place& place, unsigned first, std::int64_t stride) {
  const auto lanes = std::int64_t{builder_.form().lanes()};
  const std::int64_t lastStart = (lanes - 1) * stride + place.size - pieceBytes;
  SmallVector<Value*> pieces;
  SmallVector<int> picks;
  for (std::int64_t lane = 0; lane < lanes; ++lane) {
    const std::int64_t piece = lane * wordBytes / pieceBytes;
    const std::int64_t start = std::min(piece * pieceBytes / wordBytes * stride, lastStart);
    if (std::cmp_equal(piece, pieces.size()))
      pieces.push_back(builder_.CreateAlignedLoad(
          FixedVectorType::get(builder_.getInt8Ty(), pieceBytes),
          builder_.CreatePtrAdd(place.addressOf(builder_, first), builder_.getInt64(start)),
          Align()));
    for (std::int64_t byte = 0; byte < wordBytes; ++byte)
      picks.push_back(int(byte < place.size ? piece * pieceBytes + lane * stride - start + byte
                                            : lanes * wordBytes));
  }
  Value* bytes = concatenateVectors(builder_, pieces);
  Value* words = builder_.CreateBitCast(
      builder_.CreateShuffleVector(bytes, Constant::getNullValue(bytes->getType()), picks),
      builder_.vectorOf(builder_.getInt32Ty()));
  return builder_.CreateTrunc(words, builder_.vectorOf(place.type));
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
          builder_.CreateAlignedLoad(type, place.addressOf(builder_, first + lanes - 1), Align()));
    if (const std::int64_t apart = stride * place.size;
        stride > 1 && apart <= wordBytes && (lanes - 1) * apart >= pieceBytes)
      return loadSmall(place, first, apart);
    if (stride < 2 || stride > largestShuffledStride) {
      Value* result = PoisonValue::get(type);
      for (unsigned lane = 0; lane < lanes; ++lane)
        result = builder_.CreateInsertElement(
            result,
            builder_.CreateAlignedLoad(place.type, place.addressOf(builder_, first + lane),
                                       Align()),
            lane);
      return result;
    }
    // The last part starts early, so as to end with the last lane's element.
    const std::int64_t lastStart = (lanes - 1) * (stride - 1);
    SmallVector<Value*> parts;
    for (std::int64_t part = 0; part < stride; ++part)
      parts.push_back(builder_.CreateAlignedLoad(
          type,
          builder_.CreateConstGEP1_64(place.type, place.addressOf(builder_, first),
                                      std::min(part * lanes, lastStart)),
          Align()));
    SmallVector<int> picks;
    for (std::int64_t at = 0; at < lanes * stride; at += stride)
      picks.push_back(int(at < (stride - 1) * lanes ? at : at + stride - 1));
    return builder_.CreateShuffleVector(concatenateVectors(builder_, parts), picks);
  });
}

Vectors LaneMemory::gather(const Place& place, const Vectors& mask) {
  if (place.size < 4 || masking_ == Masking::None)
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

void LaneMemory::store(const ir::Instruction& access, const LaneValue& offset,
                       const LaneValue& value, unsigned row, const Vectors& mask) {
  const Place place = places_.placeOf(access, offset, row);
  if (place.offset.isUniform() && value.isUniform()) {
    builder_.CreateAlignedStore(value.scalar, place.addressOf(builder_, 0), Align());
    return;
  }
  const Vectors values = builder_.vectorsOf(value);
  const Array& array = kernel_.arrayOf(access);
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
      builder_.CreateAlignedStore(value, place.addressOf(builder_, vector * lanes), Align());
    return Vectors();
  };
  const auto partly = [&] {
    if (!hasMaskedMoves(place))
      scatter(place, values, mask);
    else
      for (const auto& [vector, value] : enumerate(values))
        builder_.CreateMaskedStore(value, place.addressOf(builder_, vector * lanes), Align(),
                                   builder_.toTruths(mask[vector]));
    return Vectors();
  };
  if (!mask.empty() && place.isOwn) {
    const Vectors old = loadContiguous(place, {});
    whole(builder_.each([&](unsigned vector) {
      return builder_.CreateSelect(builder_.toTruths(mask[vector]), values[vector], old[vector]);
    }));
  } else if (!mask.empty() && masking_ == Masking::All) {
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
  Value* address = builder_.CreatePtrToInt(place.addressOf(builder_, 0), builder_.getInt64Ty());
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
              .CreateAlignedStore(value,
                                  place.addressOf(builder_, vector * builder_.form().lanes()),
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
                                  place.addressOf(builder_, lane), Align());
  } else if (masking_ == Masking::All && place.size >= 4) {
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

} // namespace kiln::translator
