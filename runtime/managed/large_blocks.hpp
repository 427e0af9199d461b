// Blocks with pages of their own. The arena has a terabyte for each power of two, cut into *slots*
// of that size, so an address leads to its block by arithmetic, with no lock.
#pragma once

#include "support/heap_interface.hpp"

namespace kiln::detail {

inline bool isInArena(std::uintptr_t address) noexcept {
  return address - heapArena.begin < heapArena.size();
}

struct LargeRequest {
  std::size_t size;
  std::size_t alignment = 1;
  /// The code that asks.
  const void* site = nullptr;
  bool wantsZeros = false;
};

/// Null if there is no room.
void* allocateLarge(const LargeRequest& request) noexcept;
void freeLarge(HeapBlock& block) noexcept;
bool tryResizeLarge(HeapBlock& block, std::size_t size) noexcept;

/// The block, live or not, whose slot holds the address; or null.
HeapBlock* largeBlockAt(std::uintptr_t address) noexcept;
/// See `ManagedHeap`.
HeapBlock* firstLargeBlockIn(Interval addresses) noexcept;
bool isHeapForking() noexcept;

/// Fetches what is absent before each `fork`, as a child has no pager.
void watchForks() noexcept;

} // namespace kiln::detail
