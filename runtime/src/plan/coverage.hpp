#pragma once

#include "plan/layout.hpp"

namespace kiln::detail {

/// Whether the items of `range` store every one of `count` elements. The layout's scalars must be
/// filled in, since pitches come from them.
bool coversAll(const Coverage& coverage, const Range& range, std::uint64_t count,
               const Layout& layout);

} // namespace kiln::detail
