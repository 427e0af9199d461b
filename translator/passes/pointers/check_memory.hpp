#pragma once

#include "analysis/points_to.hpp"
#include "model/refusal.hpp"

namespace kiln::translator {

/// Adds a fault for every access that a device cannot make: through a pointer that means
/// something only on the host, or changing a pointer or a size that the host will use.
void checkMemory(llvm::Function& function, PointsTo& pointsTo, Faults& faults);

} // namespace kiln::translator
