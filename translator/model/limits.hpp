// The stated limits on a kernel. docs/language.md lists them.
#pragma once

#include <cstdint>

namespace kiln::translator::limits {

inline constexpr unsigned inlinedInstructions = 400'000;
inline constexpr unsigned callDepth = 1024;
/// Virtual calls and function pointers within one another.
inline constexpr unsigned indirectCallDepth = 16;
/// Containers and references within one another.
inline constexpr unsigned dataDepth = 24;
inline constexpr std::uint64_t privateBytes = std::uint64_t{256} * 1024;

} // namespace kiln::translator::limits
