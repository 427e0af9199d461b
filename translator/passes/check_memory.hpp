#pragma once

#include "analysis/points_to.hpp"

namespace kiln::translator {

/// Throws a `Refusal` that lists every access that a device cannot make: through a pointer that
/// means something only on the host, or changing a pointer or a size that the host will use.
void checkMemory(llvm::Function& function, PointsTo& pointsTo);

} // namespace kiln::translator
