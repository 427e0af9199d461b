#pragma once

#include "analysis/points_to.hpp"

namespace kiln::translator {

/// Puts an index check before each access that may reach an open array.
void checkOpenArrays(llvm::Function& function, PointsTo& pointsTo);

} // namespace kiln::translator
