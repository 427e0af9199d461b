#pragma once

#include "state.hpp"

#include <atomic>

namespace kiln::detail {

/// From now on the heap's `SIGSEGV` handler stays first, and passes on what is not its own.
void installFaultHandler() noexcept;

void unblockPutOff() noexcept;

/// Call this on leaving the allocator or own work. It lets in the signals that came meanwhile.
inline void takeSignals() noexcept {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (heapThread.putOff != 0) [[unlikely]]
    unblockPutOff();
}

/// While one lives, the thread may hold a lock of the next allocator's, or of the large blocks'.
class InAllocator {
public:
  InAllocator() noexcept {
    heapThread.isInAllocator = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  InAllocator(const InAllocator&) = delete;
  InAllocator& operator=(const InAllocator&) = delete;
  ~InAllocator() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    heapThread.isInAllocator = false;
    takeSignals();
  }
};

} // namespace kiln::detail
