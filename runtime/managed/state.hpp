// What the parts of the managed heap share. All of it is usable before any constructor has run.
#pragma once

#include <cstdint>

namespace kiln::detail {

/// Why the heap only passes calls on; or null. The first allocation settles that.
const char* obstacleToManaging() noexcept;
inline bool isManaging() noexcept { return obstacleToManaging() == nullptr; }

struct HeapThread {
  /// See `ManagedHeap::beginOwnWork`.
  int ownDepth = 0;
  /// See `InAllocator`. Allocators also read clocks.
  bool isInAllocator = false;
  /// The program has blocked `SIGSEGV`, as far as it can tell.
  bool blocksFaults = false;
  void (*beforeClock)() noexcept = nullptr;
  /// The caller of an `operator new` that goes through another.
  const void* site = nullptr;
  /// The signals that have been put off, as bits.
  std::uint64_t putOff = 0;
  /// The last fault, and the block's count of changes after it.
  std::uintptr_t faultAddress = 0;
  unsigned faultChanges = 0;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local HeapThread heapThread;

inline std::uintptr_t numberOf(const volatile void* pointer) noexcept {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

} // namespace kiln::detail
