// The `malloc` family. Small blocks come from the next allocator, which is the C library's or one
// that the user has chosen.
#include "allocation.hpp"

#include "interpose.hpp"
#include "large_blocks.hpp"
#include "signals.hpp"
#include "small_blocks.hpp"
#include "state.hpp"

#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

extern "C" {
void* kilnOwn_malloc(std::size_t size);
void* kilnOwn_calloc(std::size_t count, std::size_t size);
int kilnOwn_posix_memalign(void** result, std::size_t alignment, std::size_t size);
void kilnOwn_free(void* memory);
}

namespace kiln::detail {

namespace {

/// Set by the first allocation that finds the heap managed, and then lets `malloc` and `free` skip
/// all other tests.
constinit std::atomic<std::size_t> quickLimit{0};
constinit std::atomic<void* (*)(std::size_t)> nextMalloc{nullptr};
constinit std::atomic<void (*)(void*)> nextFree{nullptr};

void* askNext(const LargeRequest& request, std::size_t size) {
  const InAllocator scope;
  if (request.wantsZeros) return KILN_NEXT(calloc)(1, size);
  if (request.alignment == 1) return KILN_NEXT(malloc)(size);
  void* memory = nullptr;
  if (const int error =
          KILN_NEXT(posix_memalign)(&memory, std::max(request.alignment, sizeof(void*)), size))
    errno = error;
  return memory;
}

/// As `malloc`, `calloc` or `aligned_alloc`. The alignment must be a power of two.
[[gnu::noinline]] void* allocate(LargeRequest request) {
  if (!isManaging()) return askNext(request, request.size);
  if (quickLimit == 0) quickLimit = smallestLargeBlock;
  if (request.size >= smallestLargeBlock) {
    if (heapThread.site != nullptr) request.site = std::exchange(heapThread.site, nullptr);
    void* const memory = allocateLarge(request);
    return memory != nullptr ? memory : askNext(request, request.size);
  }
  void* const memory = askNext(request, SmallBlocks::paddedSize(request.size));
  if (memory != nullptr) SmallBlocks::add(numberOf(memory), request.size);
  return memory;
}

[[gnu::noinline]] void* allocateFor(std::size_t size, const void* site) {
  return allocate({size, 1, site});
}

/// Null for memory that is not a large block's.
HeapBlock* ownerOf(const void* memory) {
  HeapBlock* const block = largeBlockAt(numberOf(memory));
  if (block == nullptr || (block->isLive && block->begin == numberOf(memory))) return block;
  constexpr std::string_view message = "kiln: invalid pointer, or double free\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  std::abort();
}

[[gnu::noinline]] void release(void* memory) {
  if (HeapBlock* block = ownerOf(memory)) {
    const int error = errno;
    freeLarge(*block);
    errno = error;
    return;
  }
  if (isManaging()) SmallBlocks::remove(numberOf(memory));
  const InAllocator scope;
  KILN_NEXT(free)(memory);
}

void* allocateAligned(std::size_t alignment, std::size_t size, const void* site) {
  if (alignment > SIZE_MAX / 2) {
    errno = EINVAL;
    return nullptr;
  }
  return allocate({size, std::bit_ceil(alignment), site});
}

std::size_t productOrMost(std::size_t count, std::size_t size) {
  std::size_t product = 0;
  return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX : product;
}

} // namespace

void findNextAllocator() noexcept {
  nextFree = KILN_NEXT(free);
  nextMalloc = KILN_NEXT(malloc);
}

bool isAllocatorReplaced() noexcept {
  void* const process = dlopen(nullptr, RTLD_LAZY);
  return dlsym(process, "malloc") == reinterpret_cast<void*>(&kilnOwn_malloc) &&
         dlsym(process, "free") == reinterpret_cast<void*>(&kilnOwn_free);
}

KILN_REPLACE(void*, malloc, (std::size_t size)) {
  if (size >= quickLimit.load(std::memory_order_acquire)) [[unlikely]]
    return allocateFor(size, __builtin_return_address(0));
  const InAllocator scope;
  void* const memory = nextMalloc.load(std::memory_order_relaxed)(SmallBlocks::paddedSize(size));
  if (memory != nullptr) SmallBlocks::add(numberOf(memory), size);
  return memory;
}

KILN_REPLACE(void*, calloc, (std::size_t count, std::size_t size)) {
  return allocate({productOrMost(count, size), 1, __builtin_return_address(0), true});
}

KILN_REPLACE(int, posix_memalign, (void** result, std::size_t alignment, std::size_t size)) {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* const memory = allocate({size, alignment, __builtin_return_address(0)});
  if (memory == nullptr) return ENOMEM;
  *result = memory;
  return 0;
}

KILN_REPLACE(void*, aligned_alloc, (std::size_t alignment, std::size_t size)) {
  return allocateAligned(alignment, size, __builtin_return_address(0));
}

KILN_REPLACE(void*, memalign, (std::size_t alignment, std::size_t size)) {
  return allocateAligned(alignment, size, __builtin_return_address(0));
}

KILN_REPLACE(void*, valloc, (std::size_t size)) {
  return allocateAligned(std::size_t(getpagesize()), size, __builtin_return_address(0));
}

KILN_REPLACE(void, free, (void* memory)) {
  if (isInArena(numberOf(memory)) || quickLimit.load(std::memory_order_acquire) == 0) [[unlikely]] {
    release(memory);
    return;
  }
  // Every thread would write the same byte for it.
  if (memory == nullptr) return;
  SmallBlocks::remove(numberOf(memory));
  const InAllocator scope;
  nextFree.load(std::memory_order_relaxed)(memory);
}

KILN_REPLACE(std::size_t, malloc_usable_size, (void* memory)) {
  if (const HeapBlock* block = ownerOf(memory)) return block->size;
  const std::optional<Interval> small = SmallBlocks::find(numberOf(memory));
  return small && small->begin == numberOf(memory) ? small->size()
                                                   : KILN_NEXT(malloc_usable_size)(memory);
}

KILN_REPLACE(void*, realloc, (void* memory, std::size_t size)) {
  if (!isManaging()) return KILN_NEXT(realloc)(memory, size);
  if (memory != nullptr && size == 0) {
    kilnOwn_free(memory);
    return nullptr;
  }
  HeapBlock* const block = ownerOf(memory);
  if (block != nullptr && tryResizeLarge(*block, size)) return memory;
  const std::size_t oldSize = memory != nullptr ? kilnOwn_malloc_usable_size(memory) : 0;
  if (block == nullptr && std::max(size, oldSize) < smallestLargeBlock) {
    SmallBlocks::remove(numberOf(memory));
    const InAllocator scope;
    void* const moved = KILN_NEXT(realloc)(memory, SmallBlocks::paddedSize(size));
    if (moved != nullptr || memory != nullptr)
      SmallBlocks::add(numberOf(moved != nullptr ? moved : memory),
                       moved != nullptr ? size : oldSize);
    return moved;
  }
  void* const moved = allocate({size, 1, __builtin_return_address(0)});
  if (moved == nullptr || memory == nullptr) return moved;
  std::memcpy(moved, memory, std::min(size, oldSize));
  kilnOwn_free(memory);
  return moved;
}

KILN_REPLACE(void*, reallocarray, (void* memory, std::size_t count, std::size_t size)) {
  return kilnOwn_realloc(memory, productOrMost(count, size));
}

/// So that a `std::vector` that is made in each step does not come to the host for its zeros.
KILN_REPLACE(void*, memset, (void* memory, int value, std::size_t size)) {
  const Interval bytes{numberOf(memory), numberOf(memory) + size};
  HeapBlock* const block = size >= smallestLargeBlock && value == 0 && heapThread.ownDepth == 0
                               ? largeBlockAt(bytes.begin)
                               : nullptr;
  Pager* const pager = block != nullptr ? block->pager.load() : nullptr;
  const Interval done = pager != nullptr ? pager->zero(*block, bytes) : Interval{0, 0};
  if (done.empty()) return KILN_NEXT(memset)(memory, value, size);
  KILN_NEXT(memset)(std::bit_cast<void*>(done.end), 0, bytes.end - done.end);
  return KILN_NEXT(memset)(memory, 0, done.begin - bytes.begin);
}

} // namespace kiln::detail
