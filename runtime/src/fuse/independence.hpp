// The dependence test between two launches over one range. If the first writes `a[i]`, the second
// may read `a[i]`, but not `a[i + 1]`: in a fused kernel, the item that writes that may not have
// run.
#pragma once

#include "fuse/access_forms.hpp"

namespace kiln::detail::ir {

/// For two accesses of one array: whether they may reach the same byte from different items.
bool mayCrossItems(const AccessForm& first, const AccessForm& second, const Box& size);

} // namespace kiln::detail::ir
