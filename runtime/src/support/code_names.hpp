#pragma once

#include <span>
#include <string>

namespace kiln::detail {

/// For a stack, innermost first: the addresses of its first few frames in the executable's file, as
/// in "0x1a2b 0x3c4d". It is cheap, and takes no lock.
std::string labelOfStack(std::span<void* const> frames);

/// For such a label: the first function outside the standard library, with its line if the
/// executable has them. This runs `addr2line`. Other text stays as it is.
std::string describeLabel(const std::string& label);

} // namespace kiln::detail
