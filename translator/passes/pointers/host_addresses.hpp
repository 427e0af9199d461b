#pragma once

#include "analysis/points_to.hpp"
#include "model/refusal.hpp"

namespace kiln::translator {

/// Wherever the kernel could tell a device's addresses from the host's, makes it use the host's:
/// when it relates pointers that may be in two views of one array, or uses one as a number. Marks
/// the regions that must then be `located`, and returns whether the function changed.
///
/// It is a fault if the answer depends on where the host keeps a constant table.
bool useHostAddresses(LoweredVariant& variant, PointsTo& pointsTo, Faults& faults);

} // namespace kiln::translator
