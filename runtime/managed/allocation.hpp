#pragma once

namespace kiln::detail {

/// Call this at the first allocation. Looking `free` up may itself free what `dlerror` holds.
void findNextAllocator() noexcept;

/// Whether the process's `malloc` and `free` are the ones in allocation.cpp.
bool isAllocatorReplaced() noexcept;

} // namespace kiln::detail
