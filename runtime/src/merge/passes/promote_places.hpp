// Scalar promotion. A place that every iteration of a counted loop updates is kept in a register:
//
//   for (k = 0; k < n; ++k)             if (n > 0) sum = c[i]
//     c[i] += a[k];               ->    for (k = 0; k < n; ++k) sum += a[k];
//                                       if (n > 0) c[i] = sum
//
// A driver's compiler may do that too, but not across the barriers that staging adds.
#pragma once

#include "ir/kernel.hpp"

namespace kiln::detail::ir {

/// For a kernel in predicated form, which it keeps. Only outermost loops are changed.
void promotePlaces(Kernel& kernel);

} // namespace kiln::detail::ir
