// The plain variant's condition on its data, tested in about one look at each row of a family.
#pragma once

#include "plan/footprint.hpp"

namespace kiln::detail {

/// Whether a region that the plain variant writes overlaps another that it accesses, or a `Value`
/// from another; or two of its `Local`s are one. The ranges of one region may overlap one another.
bool hasWrittenOverlap(const Footprint& footprint);

} // namespace kiln::detail
