#include "large_blocks.hpp"

#include "signals.hpp"
#include "state.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <new>
#include <utility>

namespace kiln::detail {

namespace {

constexpr std::size_t classSpan = std::size_t{1} << 40;
constexpr std::size_t classCount = heapArena.size() / classSpan;
constexpr std::size_t smallestSlot = 2 * smallestLargeBlock;
constexpr std::size_t mostSlots = std::size_t{1} << 20;
/// Slots up to this size are mapped whole. Neighbours then merge, and count as one against
/// `vm.max_map_count`.
constexpr std::size_t mappingStep = std::size_t{4} << 20;
/// Freed memory that is not given back to the system, as the next block would fault it in again.
constexpr std::size_t mostDirtyBytes = std::size_t{256} << 20;
constexpr std::size_t mostAbsentBlocks = 512;

struct Slot : HeapBlock {
  std::uintptr_t start = 0;
  /// A mapping is never undone.
  std::size_t mapped = 0;
  /// From the start, the bytes that may not be zeros.
  std::size_t dirty = 0;
  const void* site = nullptr;
  Slot* next = nullptr;
};

struct SizeClass {
  std::atomic<Slot*> slots{nullptr};
  std::atomic<std::size_t> count{0};
  Slot* dirtyList = nullptr;
  Slot* cleanList = nullptr;
};

constinit std::array<SizeClass, classCount> sizeClasses;
constinit std::atomic<int> forksUnderWay{0};
/// For the free lists, and all below.
constinit std::mutex slotMutex;
constinit std::size_t dirtyBytes = 0;
/// Freed blocks that kernels have used, oldest first. Their pages are absent, so the next launch on
/// one sends nothing. Only the same site may have them: another may want a stack, or give the block
/// to a system call.
constinit std::array<Slot*, mostAbsentBlocks> absentSlots{};
constinit std::size_t absentCount = 0;

class SlotLock {
  InAllocator scope_;
  std::lock_guard<std::mutex> guard_{slotMutex};
};

std::size_t classAt(std::uintptr_t address) { return (address - heapArena.begin) / classSpan; }
std::size_t slotSize(std::size_t sizeClass) { return smallestSlot << sizeClass; }
std::size_t slotNumberAt(std::uintptr_t address) {
  return address % classSpan / smallestSlot >> classAt(address);
}

void push(Slot*& list, Slot& slot) { slot.next = std::exchange(list, &slot); }
Slot* pop(Slot*& list) { return list != nullptr ? std::exchange(list, list->next) : nullptr; }

void giveBack(Slot& slot) {
  ++heapThread.ownDepth;
  if (madvise(std::bit_cast<void*>(slot.start), slot.dirty, MADV_DONTNEED) == 0) slot.dirty = 0;
  --heapThread.ownDepth;
}

/// Makes the block reach `end`, which must lie within the slot.
bool tryExtend(Slot& slot, std::uintptr_t end) {
  const std::size_t needed = roundUp(end + 1 - slot.start, heapPage);
  if (needed > slot.mapped) {
    const std::size_t size =
        std::min(roundUp(needed, mappingStep), slotSize(classAt(slot.start))) - slot.mapped;
    void* const wanted = std::bit_cast<void*>(slot.start + slot.mapped);
    void* const got =
        mmap(wanted, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (got != wanted) {
      if (got != MAP_FAILED) munmap(got, size);
      return false;
    }
    slot.mapped += size;
  }
  slot.dirty = std::max(slot.dirty, needed);
  slot.size = end - slot.begin;
  return true;
}

Slot* takeSlot(std::size_t sizeClass) {
  SizeClass& own = sizeClasses[sizeClass];
  const SlotLock lock;
  if (Slot* slot = pop(own.dirtyList)) {
    dirtyBytes -= slot->dirty;
    return slot;
  }
  if (Slot* slot = pop(own.cleanList)) return slot;

  const std::size_t limit = std::min(classSpan / slotSize(sizeClass), mostSlots);
  if (own.slots == nullptr) {
    void* const table = mmap(nullptr, limit * sizeof(Slot), PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (table == MAP_FAILED) return nullptr;
    own.slots = static_cast<Slot*>(table);
  }
  if (own.count == limit) return nullptr;
  Slot* const slot = new (own.slots + own.count) Slot;
  slot->start = heapArena.begin + sizeClass * classSpan + own.count * slotSize(sizeClass);
  ++own.count;
  return slot;
}

void returnSlot(Slot& slot) {
  if (slot.dirty > mostDirtyBytes / 2) giveBack(slot);
  const SlotLock lock;
  if (dirtyBytes + slot.dirty > mostDirtyBytes) {
    for (SizeClass& each : sizeClasses) {
      while (Slot* old = pop(each.dirtyList)) {
        giveBack(*old);
        push(each.cleanList, *old);
      }
    }
    dirtyBytes = 0;
  }
  dirtyBytes += slot.dirty;
  SizeClass& own = sizeClasses[classAt(slot.start)];
  push(slot.dirty != 0 ? own.dirtyList : own.cleanList, slot);
}

bool hasSamePages(const HeapBlock& block, std::size_t size) {
  return size < classSpan && roundUp(block.begin + size + 1, heapPage) == block.pages().end;
}

Slot* removeAbsent(std::size_t index) {
  std::rotate(&absentSlots[index], &absentSlots[index] + 1, absentSlots.data() + absentCount);
  return absentSlots[--absentCount];
}

Slot* takeAbsent(const LargeRequest& request) {
  if (heapThread.ownDepth != 0) return nullptr;
  const SlotLock lock;
  for (std::size_t index = absentCount; index-- != 0;) {
    const Slot& slot = *absentSlots[index];
    if (slot.site == request.site && hasSamePages(slot, request.size) &&
        slot.begin % request.alignment == 0)
      return removeAbsent(index);
  }
  return nullptr;
}

/// Gives the one that has to make room, or null.
Slot* keepAbsent(Slot& slot) {
  const SlotLock lock;
  Slot* const oldest = absentCount == mostAbsentBlocks ? removeAbsent(0) : nullptr;
  absentSlots[absentCount++] = &slot;
  return oldest;
}

template <class Visit>
void forEachSlot(const Visit& visit) {
  for (const SizeClass& each : sizeClasses) {
    const std::size_t count = each.count;
    for (Slot& slot : std::span(each.slots.load(), count)) visit(slot);
  }
}

/// A driver's thread may fork to run its linker, while the pager waits for that very kernel.
bool isProgramsFork() { return heapThread.ownDepth == 0; }

void beforeFork() {
  if (isProgramsFork()) {
    ++forksUnderWay;
    forEachSlot([](Slot& slot) {
      if (Pager* const pager = slot.pager; pager != nullptr && slot.isLive)
        pager->bringHome(slot, slot.pages(), PageAccess::Read, "fork");
    });
  }
  // The C library takes its allocator's locks next.
  heapThread.isInAllocator = true;
  slotMutex.lock();
}

void afterForkInParent() {
  const InAllocator scope;
  slotMutex.unlock();
  if (isProgramsFork()) --forksUnderWay;
}

void afterForkInChild() {
  const InAllocator scope;
  slotMutex.unlock();
  forksUnderWay = 0;
  heapThread.beforeClock = nullptr;
  const bool isFetched = isProgramsFork();
  ++heapThread.ownDepth;
  forEachSlot([&](Slot& slot) {
    if (slot.pins != 0) slot.pins = 0;
    if (slot.pager == nullptr) return;
    slot.pager = nullptr;
    slot.mirror = nullptr;
    slot.waiters = 0;
    slot.isSettled = false;
    if (isFetched) mprotect(std::bit_cast<void*>(slot.start), slot.mapped, PROT_READ | PROT_WRITE);
  });
  --heapThread.ownDepth;
  absentCount = 0;
}

} // namespace

void* allocateLarge(const LargeRequest& request) noexcept {
  constexpr std::size_t cacheLine = 64;
  constexpr std::size_t staggers = 31;
  if (Slot* slot = takeAbsent(request)) {
    slot->size = request.size;
    slot->isLive = true;
    void* const memory = std::bit_cast<void*>(slot->begin);
    return request.wantsZeros ? std::memset(memory, 0, request.size) : memory;
  }

  if (std::max(request.size, request.alignment) >= classSpan) return nullptr;
  const std::size_t widestLead = roundUp(staggers * cacheLine, request.alignment);
  const std::size_t sizeClass = std::bit_width((widestLead + request.size) / smallestSlot);
  Slot* const slot = sizeClass < classCount ? takeSlot(sizeClass) : nullptr;
  if (slot == nullptr) return nullptr;
  // Arrays that all started a page would share their cache sets.
  const std::size_t lead = (1 + (slotNumberAt(slot->start) * 7 + sizeClass) % staggers) * cacheLine;
  const std::uintptr_t dirtyEnd = slot->start + slot->dirty;
  slot->begin = slot->start + roundUp(lead, request.alignment);
  if (!tryExtend(*slot, slot->begin + request.size)) {
    returnSlot(*slot);
    return nullptr;
  }
  slot->site = request.site;
  slot->isLive = true;
  void* const memory = std::bit_cast<void*>(slot->begin);
  if (request.wantsZeros && dirtyEnd > slot->begin)
    std::memset(memory, 0, std::min(request.size, dirtyEnd - slot->begin));
  return memory;
}

void freeLarge(HeapBlock& block) noexcept {
  auto* slot = static_cast<Slot*>(&block);
  slot->isLive = false;
  if (Pager* const pager = slot->pager; pager != nullptr && pager->discard(*slot)) {
    slot = keepAbsent(*slot);
    if (slot == nullptr) return;
    pager->forget(*slot);
  }
  slot->isKept = false;
  returnSlot(*slot);
}

bool tryResizeLarge(HeapBlock& block, std::size_t size) noexcept {
  auto& slot = static_cast<Slot&>(block);
  const std::size_t capacity = slot.start + slotSize(classAt(slot.start)) - slot.begin;
  if (size >= capacity || size < std::max(capacity / 4, smallestLargeBlock)) return false;
  return (slot.pager == nullptr || hasSamePages(slot, size)) && tryExtend(slot, slot.begin + size);
}

HeapBlock* largeBlockAt(std::uintptr_t address) noexcept {
  if (!isInArena(address)) return nullptr;
  const SizeClass& own = sizeClasses[classAt(address)];
  if (slotNumberAt(address) >= own.count) return nullptr;
  Slot& slot = own.slots[slotNumberAt(address)];
  // Something else may have been mapped there first.
  return address - slot.start < slot.mapped ? &slot : nullptr;
}

HeapBlock* firstLargeBlockIn(Interval addresses) noexcept {
  for (Interval rest = addresses.clippedTo(heapArena); !rest.empty();) {
    const SizeClass& own = sizeClasses[classAt(rest.begin)];
    if (slotNumberAt(rest.begin) >= own.count) {
      rest.begin = roundUp(rest.begin + 1, classSpan);
      continue;
    }
    Slot& slot = own.slots[slotNumberAt(rest.begin)];
    if (slot.isLive && !slot.pages().clippedTo(rest).empty()) return &slot;
    rest.begin = slot.start + slotSize(classAt(slot.start));
  }
  return nullptr;
}

bool isHeapForking() noexcept { return forksUnderWay != 0; }

void watchForks() noexcept { pthread_atfork(beforeFork, afterForkInParent, afterForkInChild); }

} // namespace kiln::detail
