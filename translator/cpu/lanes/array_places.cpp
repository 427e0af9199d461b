#include "cpu/lanes/array_places.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::SimdCall;

/// The size of all of an array's accesses, or 0 if they may overlap in part.
std::int64_t commonSize(const LaneKernel& kernel, const Array& array) {
  std::int64_t size = 0;
  for (const ir::Instruction& each : kernel.code) {
    if (!each.isAccess() || &kernel.arrayOf(each) != &array) continue;
    const std::int64_t own = sizeOf(each.type);
    if (each.isAtomic() || kernel.forms->alignmentOf(each.operand(0)) < own ||
        (size != 0 && size != own))
      return 0;
    size = own;
  }
  return size;
}

} // namespace

Value* Place::addressOf(LaneBuilder& builder, unsigned lane) const {
  Value* first = builder.CreatePtrAdd(array, offset.base);
  if (lane == 0) return first;
  return builder.CreatePtrAdd(first, builder.CreateMul(offset.stride, builder.getInt64(lane)));
}

ArrayPlaces::ArrayPlaces(LaneBuilder& builder, const LaneKernel& kernel, Value* scratch)
    : builder_(builder), kernel_(kernel), scratch_(scratch) {
  for (const Array& array : kernel.variant->arrays) {
    if (array.space != Space::Private) continue;
    privates_[&array] = {scratchBytes_, commonSize(kernel, array)};
    scratchBytes_ +=
        alignTo(alignTo(array.size, 8) * builder.form().width() * builder.form().rows, cacheLine);
  }
}

Value* ArrayPlaces::startOf(const Array& array) {
  if (array.space == Space::Private)
    return builder_.CreatePtrAdd(scratch_, builder_.getInt64(privates_.lookup(&array).start));
  Value*& start = starts_[&array];
  return start ? start : start = findShared(array);
}

Value* ArrayPlaces::findShared(const Array& array) {
  if (array.space == Space::Table) {
    Constant* bytes = ConstantDataArray::getString(builder_.getContext(), array.bytes, false);
    auto* table = new GlobalVariable(*builder_.routine().getParent(), bytes->getType(), true,
                                     GlobalValue::PrivateLinkage, bytes);
    table->setAlignment(Align(cacheLine));
    return table;
  }
  if (array.space == Space::GroupFlag) return builder_.member(offsetof(SimdCall, groupFlag));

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
  if (!array.start) return buffer;
  Value* address = builder_.argument(builder_.getInt64Ty(), *array.start);
  return builder_.once([&] {
    return builder_.CreatePtrAdd(buffer, builder_.CreateAnd(address, detail::addressOffsetMask));
  });
}

Place ArrayPlaces::placeOf(const ir::Instruction& access, const LaneValue& offset, unsigned row) {
  const Array& array = kernel_.arrayOf(access);
  Place place{startOf(array), offset, builder_.typeOf(access.type), sizeOf(access.type), false};
  if (array.space != Space::Private) return place;
  const PrivateArray own = privates_.lookup(&array);
  const std::uint64_t width = builder_.form().width();
  const std::uint64_t itemBytes = alignTo(array.size, 8);
  place.array = builder_.CreatePtrAdd(place.array, builder_.getInt64(row * width * itemBytes));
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

} // namespace kiln::translator
