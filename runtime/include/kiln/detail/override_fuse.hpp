#pragma once

#include <kiln/detail/export.hpp>

#include <cstddef>
#include <string_view>

namespace kiln::detail {

/// For tests and benchmarks: replaces the value of `KILN_FUSE` from now on.
KILN_API void overrideFuse(std::string_view text);
/// How many launches and passes have run fused so far.
KILN_API std::size_t fusedLaunchCount() noexcept;

} // namespace kiln::detail
