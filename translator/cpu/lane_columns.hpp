// Accesses whose lanes are far apart, but whose rows or rounds are neighbours in memory. A square
// of them is moved as vectors, and transposed in registers.
#pragma once

#include "cpu/array_places.hpp"

namespace kiln::translator {

/// Whether each lane's rows are the neighbours.
bool accessesColumns(const LaneKernel& kernel, const Spread& spread, const LinearStep& step);
/// For a whole block. `place` is the first row's, and the rows are as many as a vector's lanes.
std::vector<Vectors> loadColumns(LaneBuilder& builder, const Place& place);
void storeColumns(LaneBuilder& builder, const Place& place, llvm::ArrayRef<Vectors> rows);

/// Whether each lane reads on from round to round.
bool loadsRun(const LaneKernel& kernel, const Spread& spread, std::size_t step);
/// For a whole row, in a loop of at least `count` rounds. The last few use `loadOneRound`.
Vectors loadRun(LaneBuilder& builder, const Place& place, llvm::Value* round, llvm::Value* count,
                llvm::function_ref<Vectors()> loadOneRound);

} // namespace kiln::translator
