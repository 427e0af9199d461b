// The last steps of a layout: what comes back from each block, and what need not or cannot be sent.
#pragma once

#include "plan/packing.hpp"

namespace kiln::detail {

/// Needs the patches.
void addResults(Packing& packing);

/// Fills in `Block::unsure`.
void addUnsureParts(Packing& packing);

/// Needs the results and the arguments.
void markOverwritten(Packing& packing, const Range& range);

} // namespace kiln::detail
