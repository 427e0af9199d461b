#pragma once

#include <cstddef>
#include <cstdint>

namespace kiln::detail {

enum class FuseSetting : std::uint8_t { Auto, Off, Always };

/// As `KILN_FUSE` says, or `overrideFuse`.
FuseSetting fuseSetting();

void countFusedLaunches(std::size_t count) noexcept;

} // namespace kiln::detail
