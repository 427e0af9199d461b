// The untyped half of `Buffer`.
#pragma once

#include <kiln/detail/export.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace kiln::detail {

/// The part of a buffer's storage that inline code reads.
struct BufferHandle {
  /// The host's copy. It never moves, but may be out of date.
  std::byte* host = nullptr;
  /// The host's copy is whole, no device has one, and no launch is pending.
  std::atomic<bool> hostOwns{false};
};

enum class Access : std::uint8_t { Read, Write };

/// These four return a handle with one reference, or null for no elements.
KILN_API BufferHandle* createBuffer(std::int64_t count, std::size_t elementSize,
                                    std::size_t alignment);
KILN_API BufferHandle* createScratch(std::int64_t count, std::size_t elementSize,
                                     std::size_t alignment);
KILN_API BufferHandle* createResults(std::int64_t count, std::size_t elementSize,
                                     std::size_t alignment);
KILN_API BufferHandle* cloneBuffer(BufferHandle* buffer);
KILN_API void retainBuffer(BufferHandle* buffer) noexcept;
KILN_API void releaseBuffer(BufferHandle* buffer) noexcept;
/// Brings some elements up to date on the host, and returns the first of them.
KILN_API void* accessBuffer(BufferHandle* buffer, std::int64_t first, std::int64_t count,
                            Access access);
KILN_API void fillBuffer(BufferHandle* buffer, const void* element);

} // namespace kiln::detail
