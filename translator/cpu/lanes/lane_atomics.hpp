// Atomic operations, which are plain ones in memory that no other thread uses.
#pragma once

#include "cpu/lanes/array_places.hpp"

namespace kiln::translator {

/// Gives the old value.
llvm::Value* update(Builder& builder, ir::Op op, llvm::Value* address,
                    llvm::ArrayRef<llvm::Value*> values, bool isShared);

/// A lane at a time. Gives nothing if the result is not used.
Vectors updateInLanes(LaneBuilder& builder, ArrayPlaces& places, const LaneKernel& kernel,
                      ir::Ref atomic, llvm::ArrayRef<LaneValue> operands, const Vectors& mask);

/// Whether no other thread can update the array, so that its atomics need not be atomic.
llvm::Value* isUpdatedAlone(LaneBuilder& builder, const LaneKernel& kernel, const Array& array);

} // namespace kiln::translator
