#pragma once

#include "analysis/regions.hpp"

namespace kiln::translator {

/// Drops the arrays and parameters that the finished function does not use, puts the rest in their
/// final order, and records how each region is used and what the variant needs of a device. Tables
/// too large for constant memory become regions. Throws a `Refusal` past the private memory limit.
void finalizeInterface(LoweredVariant& variant, RegionTable& regions);

/// Gives the kernel the regions that its variants use, with those that lead to them. Returns each
/// region's new number, or -1.
std::vector<int> keepUsedRegions(LoweredKernel& kernel, const RegionTable& regions);

} // namespace kiln::translator
