#pragma once

#include "analysis/points_to.hpp"
#include "model/refusal.hpp"

namespace kiln::translator {

/// Rewrites every access as one of an `Array` at an index, and every other use of a pointer as one
/// of an integer. An access that may fall in several arrays becomes a branch for each. Adds the
/// arrays and the parameters that it needs to the variant.
void lowerPointers(LoweredVariant& variant, PointsTo& pointsTo, Faults& faults);

} // namespace kiln::translator
