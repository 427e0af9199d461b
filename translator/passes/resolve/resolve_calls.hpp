#pragma once

#include "analysis/points_to.hpp"

namespace kiln::translator {

/// Replaces each load that can only give one host object's known vtable by that constant. Returns
/// whether there was one.
bool foldVtablePointers(llvm::Function& function, PointsTo& pointsTo);

/// Guards a direct call of each function that an indirect call may newly be seen to reach. The
/// indirect call stays behind the guards, as inlining may reveal more targets. Returns whether it
/// added a call. If `isTooDeep`, it adds none, and marks the calls that need one as recursive.
bool promoteIndirectCalls(llvm::Function& function, PointsTo& pointsTo, bool isTooDeep);

/// Once no more can be promoted: removes each indirect call that is left, or marks it as a problem
/// if its target may come from the host.
void removeIndirectCalls(llvm::Function& function, PointsTo& pointsTo);

bool hasIndirectCalls(llvm::Function& function);

} // namespace kiln::translator
