// Atomic operations, which are plain ones in memory that no other thread uses.
#pragma once

#include "cpu/array_places.hpp"

namespace kiln::translator {

/// `original` at another address and with other values, which gives the old value.
llvm::Value* update(Builder& builder, const llvm::Instruction& original, llvm::Value* address,
                    llvm::ArrayRef<llvm::Value*> values, bool isShared);

/// A lane at a time. `operands` are the step's. Gives nothing if the result is not used.
Vectors updateInLanes(LaneBuilder& builder, ArrayPlaces& places, const LaneKernel& kernel,
                      const LinearStep& step, llvm::ArrayRef<LaneValue> operands,
                      const Vectors& mask);

} // namespace kiln::translator
