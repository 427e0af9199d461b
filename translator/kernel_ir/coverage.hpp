// Finds the arrays that a launch overwrites whole, which then need no upload. For
// `out[y * width + x] = ...` the store's address has the affine form `4x + 4(y * width)`: the
// element at `x + y * pitch`, where the runtime checks that the pitch leaves no gaps.
#pragma once

#include "kernel_ir/operations.hpp"

namespace kiln::translator {

/// Fills in the plain variant's `Use::coverage` for each region that it only writes, where every
/// item stores one whole element at an index that follows from its ids. `code` is that variant's.
void findCoverage(const ir::Kernel& code, LoweredKernel& lowered);

} // namespace kiln::translator
