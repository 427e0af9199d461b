#include "support/managed_heap.hpp"

#include "support/log.hpp"

namespace kiln::detail {

namespace {

/// Null if there is none.
const char* obstacleToHeap() noexcept {
  static const char* const obstacle = kilnManagedHeap != nullptr
                                          ? kilnManagedHeap()->start(settings().printsStatistics)
                                          : "the executable was not linked with Kiln::managed";
  return obstacle;
}

} // namespace

ManagedHeap* managedHeap() noexcept {
  if (kilnManagedHeap == nullptr) return nullptr;
  static ManagedHeap* const heap = obstacleToHeap() == nullptr ? kilnManagedHeap() : nullptr;
  return heap;
}

bool isHeapResident() noexcept { return managedHeap() != nullptr && settings().managesHeap; }

void warnIfHeapIsMissing() {
  static constinit std::atomic<bool> hasWarned{false};
  if (obstacleToHeap() == nullptr || !settings().managesHeap || hasWarned.exchange(true)) return;
  logWarning("the heap is not managed, so each launch copies its data: ", obstacleToHeap());
}

void keepOnHost(const void* address, const char* caller) noexcept {
  const ManagedHeap* const heap = managedHeap();
  const auto place = reinterpret_cast<std::uintptr_t>(address);
  if (HeapBlock* block = heap != nullptr ? heap->blockAt(place) : nullptr)
    block->keepOnHost(caller);
}

HostPins::~HostPins() {
  for (HeapBlock* block : blocks_) block->unpin();
}

void HostPins::addBlocks(Interval addresses, PageAccess access, const char* caller) {
  const ManagedHeap* const heap = managedHeap();
  while (HeapBlock* block = heap != nullptr ? heap->firstBlockIn(addresses) : nullptr) {
    blocks_.push_back(block);
    block->pin(addresses, access, caller);
    addresses.begin = block->pages().end;
  }
}

std::chrono::steady_clock::time_point steadyNow() noexcept {
  const ManagedHeap* const heap = managedHeap();
  if (heap == nullptr) return std::chrono::steady_clock::now();
  const std::timespec now = heap->now();
  return std::chrono::steady_clock::time_point(std::chrono::seconds(now.tv_sec) +
                                               std::chrono::nanoseconds(now.tv_nsec));
}

} // namespace kiln::detail
