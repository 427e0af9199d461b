// Accesses whose lanes are far apart, but whose rows or iterations are neighbours in memory. A
// square of them is moved as vectors, and transposed in registers.
#pragma once

#include "cpu/lanes/array_places.hpp"

namespace kiln::translator {

/// For a whole block. `place` is the first row's, and the rows are as many as a vector's lanes.
std::vector<Vectors> loadColumns(LaneBuilder& builder, const Place& place);
void storeColumns(LaneBuilder& builder, const Place& place, llvm::ArrayRef<Vectors> rows);

/// For a whole row, in a loop of at least `count` iterations. The last few use `loadOne`.
Vectors loadSequence(LaneBuilder& builder, const Place& place, llvm::Value* iteration,
                     llvm::Value* count, llvm::function_ref<Vectors()> loadOne);

} // namespace kiln::translator
