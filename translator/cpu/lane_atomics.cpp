#include "cpu/lane_atomics.hpp"

#include "merge/variance.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace kiln::translator {
namespace {

using namespace llvm;

constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;

/// OpenCL has no atomic load, so each has become an addition of zero.
bool isLoad(const AtomicRMWInst& change) {
  const auto* amount = dyn_cast<ConstantInt>(change.getValOperand());
  return change.getOperation() == AtomicRMWInst::Add && amount && amount->isZero();
}

} // namespace

Value* update(Builder& builder, const Instruction& original, Value* address,
              ArrayRef<Value*> values, bool isShared) {
  const auto* change = dyn_cast<AtomicRMWInst>(&original);
  if (isShared && !change)
    return builder.CreateExtractValue(
        builder.CreateAtomicCmpXchg(address, values[0], values[1], {}, relaxed, relaxed), 0);
  if (isShared && !isLoad(*change))
    return builder.CreateAtomicRMW(change->getOperation(), address, values[0], {}, relaxed);
  LoadInst* old = builder.CreateLoad(values[0]->getType(), address);
  if (isShared)
    old->setAtomic(relaxed);
  else if (change)
    builder.CreateStore(buildAtomicRMWValue(change->getOperation(), builder, old, values[0]),
                        address);
  else
    builder.CreateStore(builder.CreateSelect(builder.CreateICmpEQ(old, values[0]), values[1], old),
                        address);
  return old;
}

Vectors updateInLanes(LaneBuilder& builder, ArrayPlaces& places, const LaneKernel& kernel,
                      const LinearStep& step, ArrayRef<LaneValue> operands, const Vectors& mask) {
  const Array& array = arrayOf(step, *kernel.variant);
  Value* start = places.startOf(array);
  const SmallVector<Vectors> vectors(
      map_range(operands, [&](const LaneValue& operand) { return builder.vectorsOf(operand); }));
  Type* result = step.origin->use_empty() ? nullptr : builder.typeOf(step.type);
  const auto inEachLane = [&](bool isShared) {
    return builder.eachLane(mask, vectors, result, [&](ArrayRef<Value*> scalars) {
      return update(builder, cast<Instruction>(*step.origin),
                    builder.CreatePtrAdd(start, scalars[0]), scalars.drop_front(), isShared);
    });
  };

  // A group stays on one thread.
  Value* isAlone = builder.getInt1(array.space != Space::Global);
  for (const auto& [bit, accumulator] : enumerate(kernel.accumulators))
    if (accumulator.argument == kernel.argumentOf(array.placeholder))
      isAlone = builder.CreateIsNotNull(builder.CreateAnd(
          builder.given(builder.getInt64Ty(), offsetof(detail::SimdCall, ownAccumulators)),
          std::uint64_t{1} << bit));
  return builder.choose(
      isAlone, [&] { return inEachLane(false); }, [&] { return inEachLane(true); });
}

} // namespace kiln::translator
