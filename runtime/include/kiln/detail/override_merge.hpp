#pragma once

#include <kiln/detail/export.hpp>

#include <string_view>

namespace kiln::detail {

/// For tests and benchmarks: replaces the value of `KILN_MERGE` from now on.
KILN_API void overrideMerge(std::string_view text);

} // namespace kiln::detail
