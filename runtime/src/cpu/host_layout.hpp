// A layout in which every address is the host's own, for SIMD code that follows the pointers in
// nested containers. The plain variant reaches `rows[y][x]` as
//
//   rows_memory[(pointer - rows_address) + 4 * x]
//
// so where `rows_memory` and `rows_address` are equal, a pointer needs no patch and a row no copy.
// Both are 0 for a family.
#pragma once

#include "plan/layout.hpp"

namespace kiln::detail {

/// Fills `layout` for the plain variant, unless written data overlaps another region or a `Value`.
/// A family's block has about the size of all its rows, and no segment.
bool tryLayOutAsOnHost(const Footprint& footprint, const Range& range, Layout& layout);

} // namespace kiln::detail
