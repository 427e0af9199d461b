// Privatisation, as of a histogram: a group gathers its updates in local memory, where they do not
// queue behind other groups'.
//
//                                         copy[...] = 0; barrier
//   atomic_add @bins[k], 1         ->     atomic_add copy[k], 1
//                                         barrier
//                                         for each i: if (copy[i]) atomic_add @bins[i], copy[i]
#pragma once

#include "ir/kernel.hpp"

namespace kiln::detail::ir {

/// The arrays that are accumulated, and are known to be small enough to fit in local memory
/// together.
std::vector<std::int32_t> findPrivatisable(const Kernel& kernel);

/// The kernel must have no dead code, which could seem to use an atomic's result.
void privatiseAtomics(Kernel& kernel);

} // namespace kiln::detail::ir
