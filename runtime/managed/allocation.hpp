#pragma once

#include "large_blocks.hpp"

namespace kiln::detail {

/// As `malloc`, `calloc` or `aligned_alloc`. The alignment must be a power of two.
void* allocate(const LargeRequest& request) noexcept;

/// Whether the process's `malloc` and `free` are the ones in allocation.cpp.
bool isAllocatorReplaced() noexcept;

} // namespace kiln::detail
