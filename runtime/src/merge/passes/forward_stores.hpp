// Store-to-load forwarding, for a fused kernel: what one part leaves for the next passes in a
// register. A dead array whose loads have all gone then needs no stores.
//
//   store @t[4 * %x], %1
//   %2 = load @t[4 * %x]           ->      store @out[4 * %x], %1 + 1
//   store @out[4 * %x], %2 + 1
#pragma once

#include "ir/kernel.hpp"

namespace kiln::detail::ir {

/// For predicated form. It leaves dead code behind.
void forwardStores(Kernel& kernel);

} // namespace kiln::detail::ir
