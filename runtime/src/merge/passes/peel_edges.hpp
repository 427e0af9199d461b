// Code versioning. Most blocks lie wholly in the range and away from its edges, so they get code
// that is coarsened on that assumption, with no clamps and no masks. The others get a general
// version:
//
//   if (the block's first item is in the range)
//     if (its last item is too, and the interior's assumptions hold)
//       the interior's code
//     else
//       the edge's code
#pragma once

#include "ir/kernel.hpp"
#include "merge/block_shape.hpp"

namespace kiln::detail::ir {

/// Takes what `coarsen` does, and gives a kernel that is right in any thread. Nothing if it would
/// be too large.
std::optional<Kernel> peelEdges(const Kernel& kernel, const BlockShape& shape);

} // namespace kiln::detail::ir
