// Whether the heap takes effect, and what it offers the runtime.
#include "allocation.hpp"
#include "clocks.hpp"
#include "faults.hpp"
#include "large_blocks.hpp"
#include "signals.hpp"
#include "small_blocks.hpp"
#include "state.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>

// NOLINTBEGIN(*-reserved-identifier): every sanitizer with an allocator has this
extern "C" [[gnu::weak, gnu::visibility("default")]] int
__sanitizer_get_ownership(const volatile void*);
// NOLINTEND(*-reserved-identifier)

namespace kiln::detail {

namespace {

const char* findObstacle() {
  findNextAllocator();
  if (__sanitizer_get_ownership != nullptr) return "a sanitizer is in use";
  if (!isAllocatorReplaced())
    return "the program has another malloc, as when a library is loaded into one that was not "
           "linked with Kiln::managed";
  if (std::size_t(getpagesize()) != heapPage) return "the system's pages are not of 4 KiB";
  void* const wanted = std::bit_cast<void*>(heapArena.end);
  void* const got = mmap(wanted, heapPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(got, heapPage);
  return got != wanted || !SmallBlocks::tryStart()
             ? "it cannot reserve its addresses; see ulimit -v and vm.overcommit_memory"
             : nullptr;
}

class Heap final : public ManagedHeap {
public:
  const char* start(bool recordsFrames) noexcept override {
    if (isManaging()) installFaultHandler();
    if (isManaging() && recordsFrames) recordFaultFrames();
    return obstacleToManaging();
  }

  [[nodiscard]] std::optional<Interval> extentOf(std::uintptr_t address) const noexcept override {
    const HeapBlock* const block = largeBlockAt(address);
    if (block == nullptr) return SmallBlocks::find(address);
    if (!block->isLive || address - block->begin > block->size) return std::nullopt;
    return block->bytes();
  }
  [[nodiscard]] bool wasFreed(std::uintptr_t address) const noexcept override {
    return largeBlockAt(address) != nullptr || SmallBlocks::hasStartedAt(address);
  }
  [[nodiscard]] HeapBlock* firstBlockIn(Interval addresses) const noexcept override {
    return firstLargeBlockIn(addresses);
  }
  [[nodiscard]] bool isForking() const noexcept override { return isHeapForking(); }

  void beginOwnWork() noexcept override { ++heapThread.ownDepth; }
  void endOwnWork() noexcept override {
    --heapThread.ownDepth;
    takeSignals();
  }
  void admitSignals() noexcept override {
    endOwnWork();
    beginOwnWork();
  }

  void beforeNextClock(void (*finish)() noexcept) noexcept override {
    heapThread.beforeClock = finish;
  }
  [[nodiscard]] std::timespec now() const noexcept override { return readClockAtOnce(); }
};

constinit Heap theHeap;

/// Early, so that the handlers of the program, which may use its data, come first.
[[gnu::constructor(101)]] void startHeap() {
  if (isManaging()) watchForks();
}

} // namespace

const char* obstacleToManaging() noexcept {
  static constexpr const char* unsettled = "it has not started";
  static constinit std::atomic<const char*> obstacle{unsettled};
  const char* known = obstacle.load(std::memory_order_relaxed);
  if (known != unsettled) [[likely]]
    return known;
  // What the search itself allocates is only passed on.
  obstacle = "it is starting";
  return obstacle = findObstacle();
}

} // namespace kiln::detail

kiln::detail::ManagedHeap* kilnManagedHeap() { return &kiln::detail::theHeap; }
