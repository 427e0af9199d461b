#include "cpu/lanes/lane_atomics.hpp"

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace kiln::translator {

using namespace llvm;

Value* update(Builder& builder, ir::Op op, Value* address, ArrayRef<Value*> values, bool isShared) {
  constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;
  const bool isExchange = op == ir::Op::AtomicCompareExchange;
  if (isShared && isExchange)
    return builder.CreateExtractValue(
        builder.CreateAtomicCmpXchg(address, values[0], values[1], {}, relaxed, relaxed), 0);
  // OpenCL has no atomic load, so each has become an addition of zero.
  if (isShared &&
      !(op == ir::Op::AtomicAdd && PatternMatch::match(values[0], PatternMatch::m_Zero())))
    return builder.CreateAtomicRMW(updateOf(op), address, values[0], {}, relaxed);
  LoadInst* old = builder.CreateLoad(values[0]->getType(), address);
  if (isShared)
    old->setAtomic(relaxed);
  else
    builder.CreateStore(
        isExchange ? builder.CreateSelect(builder.CreateICmpEQ(old, values[0]), values[1], old)
                   : buildAtomicRMWValue(updateOf(op), builder, old, values[0]),
        address);
  return old;
}

Value* isUpdatedAlone(LaneBuilder& builder, const LaneKernel& kernel, const Array& array) {
  // A group stays on one thread.
  if (array.space != Space::Global) return builder.getTrue();
  const std::optional<std::size_t> bit = kernel.accumulatorOf(array);
  if (!bit) return builder.getFalse();
  Value* own = builder.given(builder.getInt64Ty(), offsetof(detail::SimdCall, ownAccumulators));
  return builder.once(
      [&] { return builder.CreateIsNotNull(builder.CreateAnd(own, std::uint64_t{1} << *bit)); });
}

Vectors updateInLanes(LaneBuilder& builder, ArrayPlaces& places, const LaneKernel& kernel,
                      ir::Ref atomic, ArrayRef<LaneValue> operands, const Vectors& mask) {
  const ir::Instruction& each = kernel.code[atomic];
  const Array& array = kernel.arrayOf(each);
  Value* start = places.startOf(array);
  const SmallVector<Vectors> vectors(
      map_range(operands, [&](const LaneValue& operand) { return builder.vectorsOf(operand); }));
  Type* result = kernel.isUsed[atomic] ? builder.typeOf(each.type) : nullptr;
  const auto inEachLane = [&](bool isShared) {
    return builder.eachLane(mask, vectors, result, [&](ArrayRef<Value*> scalars) {
      SmallVector<Value*> values(scalars.drop_front());
      if (kernel.code.constantAt(each.operand(1))) values[0] = operands[1].scalar;
      return update(builder, each.op, builder.CreatePtrAdd(start, scalars[0]), values, isShared);
    });
  };
  return builder.choose(
      isUpdatedAlone(builder, kernel, array), [&] { return inEachLane(false); },
      [&] { return inEachLane(true); });
}

} // namespace kiln::translator
