#pragma once

#include "analysis/regions.hpp"

namespace kiln::translator {

/// Fills in `Use::coverage` for each region that the variant only writes, where every item stores
/// one whole element at an index that follows from its ids.
void findCoverage(LoweredVariant& variant, const RegionTable& regions);

} // namespace kiln::translator
