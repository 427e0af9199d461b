#pragma once

#include "analysis/points_to.hpp"

namespace kiln::translator {

/// Lowers the alignment of each access that may be of a packed member. A plain pointer to one
/// claims its type's alignment, which the host forgives and a GPU does not. Returns whether any
/// changed.
bool inferAlignment(llvm::Function& function, PointsTo& pointsTo);

} // namespace kiln::translator
