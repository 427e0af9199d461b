// `kiln::par`, a policy that runs standard algorithms as kernels:
//
//   std::sort(kiln::par, keys.begin(), keys.end());
//
// The standard has no way to add a policy, so these are overloads in `std`. Each is constrained to
// what a kernel can do, and needs none of the standard library's own overloads to be declared.
#pragma once

#include <kiln/kiln.hpp>

// When g++ instantiates a template, it compares its variables' names with the user's globals.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"

#include <kiln/detail/par/elementwise.hpp>
#include <kiln/detail/par/reductions.hpp>
#include <kiln/detail/par/reordering.hpp>
#include <kiln/detail/par/scans.hpp>
#include <kiln/detail/par/searches.hpp>

namespace kiln {

inline constexpr ParallelPolicy par{};

} // namespace kiln

#pragma GCC diagnostic pop
