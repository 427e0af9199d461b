// Reads of memory that may not be there. The operating system makes them, so they neither fault nor
// disturb a sanitizer. Where it refuses to, as a seccomp filter may, they are plain reads.
#pragma once

#include <cstddef>

namespace kiln::detail {

/// Says whether all of it could be read.
bool tryRead(std::byte* to, const std::byte* from, std::size_t size) noexcept;

/// Whether its first and last bytes can be read.
bool isReadable(const std::byte* begin, std::size_t size) noexcept;

/// Gives zeros for the pages that cannot be read.
void readWhatIsThere(std::byte* to, const std::byte* from, std::size_t size) noexcept;

} // namespace kiln::detail
