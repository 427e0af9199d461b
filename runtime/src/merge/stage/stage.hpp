// Staging: the items of a plain kernel are put in groups, whose threads move the items' data
// through tiles in local memory. A loop is cut into chunks, and each chunk's tile is fetched while
// the one before it is used:
//
//   for (k = 0; k < n; ++k)            next = this thread's share of the first tile
//     sum += a[i * n + k];       ->    for each whole chunk
//                                        tile = next; next = its share of the next tile; barrier
//                                        for (k = 0; k < depth; ++k) sum += tile[local id][k]
//                                        barrier
//                                      tile = next; barrier; the iterations that are left
//
// So an element that several items read is loaded once, loads are coalesced and long in flight, and
// a range too small to fill the device can have more threads than items. Outside loops, a
// transposed access or an array of structs is fetched at the start, or written at the end.
//
// Each item does the same arithmetic in the same order, and no place is accessed that no item
// would.
#pragma once

#include "ir/kernel.hpp"
#include "merge/block_shape.hpp"

namespace kiln::detail::ir {

/// For a kernel in predicated form. The result is to be coarsened with the same shape.
void stage(Kernel& kernel, const BlockShape& shape);

} // namespace kiln::detail::ir
