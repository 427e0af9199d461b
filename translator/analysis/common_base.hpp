#pragma once

#include "analysis/points_to.hpp"

#include <llvm/IR/Dominators.h>

namespace kiln::translator {

/// Whether both pointers are sure to be offsets from one base pointer, or else null. Unlike their
/// targets, this tells one row of a nested container from another.
bool haveCommonBase(llvm::Value& left, llvm::Value& right, PointsTo& pointsTo,
                    const llvm::DominatorTree& dominators);

} // namespace kiln::translator
