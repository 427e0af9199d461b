#pragma once

#include <kiln/detail/export.hpp>

#include <string_view>

namespace kiln::detail {

/// For tests and benchmarks: replaces the value of `KILN_SIMD` from now on. Returns false, and
/// changes nothing, if the text is malformed or this processor lacks the instruction set.
KILN_API bool overrideSimd(std::string_view text);

} // namespace kiln::detail
