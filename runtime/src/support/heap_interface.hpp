// All that the managed heap and the runtime know of each other. The heap is linked into the user's
// executable, so a change here needs a new `descriptorVersion`.
//
// The heap (`runtime/managed/`) owns the blocks, and sees what the host is about to do with them.
// The runtime's pager (`heap/`) owns their pages' protection, and their copies on devices.
#pragma once

#include "support/interval.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <ctime>
#include <optional>
#include <span>

namespace kiln::detail {

inline constexpr std::size_t heapPage = 4096;
/// A block of at least this size is *large*: it has pages of its own, and may stay on a device.
inline constexpr std::size_t smallestLargeBlock = 4 * heapPage;
/// Large blocks lie here. Linux places other mappings from the top down, so it never fills the hole
/// that is left while the pager has moved some pages aside.
inline constexpr Interval heapArena{std::size_t{16} << 40, std::size_t{41} << 40};

constexpr Interval pagesRound(Interval bytes) noexcept {
  return {bytes.begin / heapPage * heapPage, roundUp(bytes.end, heapPage)};
}

enum class PageAccess : std::uint8_t { Read, Write };

struct HeapBlock;
class Mirror;

class Pager {
public:
  /// These two may be called from a signal handler, and keep `errno`. The first returns once the
  /// bytes allow the access. `caller` and `frames` are for `KILN_STATS`.
  virtual void bringHome(HeapBlock& block, Interval bytes, PageAccess access,
                         const char* caller) noexcept = 0;
  /// For an access that has faulted, and will be tried again.
  virtual void serveFault(HeapBlock& block, std::uintptr_t address, PageAccess access,
                          std::span<void* const> frames) noexcept = 0;

  /// Makes some of the bytes zeros without touching them, and says which.
  virtual Interval zero(HeapBlock& block, Interval bytes) noexcept = 0;
  /// For a block that is freed. Says whether it was on a device, and so stays with the pager, with
  /// all of its pages absent. Otherwise this is `forget`.
  virtual bool discard(HeapBlock& block) noexcept = 0;
  /// Leaves a freed block's pages writable.
  virtual void forget(HeapBlock& block) noexcept = 0;

protected:
  ~Pager() = default;
};

/// Pages, counted from a block's first.
struct alignas(8) PageRun {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
};

/// A large block. The record outlives it, and serves the next block in its place.
struct HeapBlock {
  std::uintptr_t begin = 0;
  std::size_t size = 0;
  std::atomic<bool> isLive{false};

  /// Not null while any page may be protected. The pager sets this and clears `home`, and only then
  /// looks at `pins` and `isKept`. `pin` goes in the opposite order, so one sees the other.
  std::atomic<Pager*> pager{nullptr};
  /// By `PageAccess`: some pages that are known to allow it.
  std::array<std::atomic<PageRun>, 2> home{};
  /// While either is set, no page becomes more protected, so launches copy the block's data.
  std::atomic<int> pins{0};
  std::atomic<bool> isKept{false};
  /// The threads that wait for the pager. They go before a launch.
  std::atomic<int> waiters{0};
  /// Counts the changes of protection.
  std::atomic<unsigned> changes{0};
  /// All of it is on a device, and the host has left it alone for a while; or it has no contents.
  /// So a launch gains nothing from knowing which part it uses.
  std::atomic<bool> isSettled{false};
  Mirror* mirror = nullptr;

  [[nodiscard]] Interval bytes() const noexcept { return {begin, begin + size}; }
  /// They hold the address just past the block too.
  [[nodiscard]] Interval pages() const noexcept { return pagesRound({begin, begin + size + 1}); }

  /// The pages in which every byte of the block's lies in `part`. There may be none.
  [[nodiscard]] Interval pagesFilledBy(Interval part) const noexcept {
    return {part.begin <= begin ? pages().begin : roundUp(part.begin, heapPage),
            part.end >= bytes().end ? pages().end : part.end / heapPage * heapPage};
  }

  /// Until `unpin`, the system or a driver may access these bytes.
  void pin(Interval part, PageAccess access, const char* caller) noexcept {
    ++pins;
    Pager* const owner = pager;
    part = part.clippedTo(pages());
    if (owner == nullptr || part.empty()) return;
    const PageRun run = home[std::size_t(access)];
    const std::uintptr_t first = pages().begin;
    if (part.begin < first + run.first * heapPage || part.end > first + run.end * heapPage)
      owner->bringHome(*this, part, access, caller);
  }
  void unpin() noexcept { --pins; }

  /// For a block that holds more than arrays, such as a mutex or a stack. It lasts until `free`.
  void keepOnHost(const char* caller) noexcept {
    if (!isKept) isKept = true;
    if (Pager* const owner = pager) owner->bringHome(*this, pages(), PageAccess::Write, caller);
  }
};

class ManagedHeap {
public:
  /// Installs the fault handler, or says why the heap cannot be managed. Call it once, first.
  virtual const char* start(bool recordsFrames) noexcept = 0;

  /// The live block of any size that the address lies in, or just past.
  [[nodiscard]] virtual std::optional<Interval> extentOf(std::uintptr_t address) const noexcept = 0;
  /// For an address in no live block: whether it is known to have been in one.
  [[nodiscard]] virtual bool wasFreed(std::uintptr_t address) const noexcept = 0;
  /// The first live large block with a page among these addresses; or null.
  [[nodiscard]] virtual HeapBlock* firstBlockIn(Interval addresses) const noexcept = 0;
  [[nodiscard]] HeapBlock* blockAt(std::uintptr_t address) const noexcept {
    return firstBlockIn({address, address + 1});
  }
  /// While it is, no page may become absent.
  [[nodiscard]] virtual bool isForking() const noexcept = 0;

  /// Between these the thread works for Kiln or a driver, as do the threads that it starts. Its
  /// clocks wait for nothing, it is given no absent memory, and the program's signal handlers are
  /// put off, since the pager may need a lock that it holds. They nest.
  virtual void beginOwnWork() noexcept = 0;
  virtual void endOwnWork() noexcept = 0;
  /// Lets the signals in that have been put off, unless that work is nested.
  virtual void admitSignals() noexcept = 0;

  /// Has this thread call `finish` when it next reads a clock.
  virtual void beforeNextClock(void (*finish)() noexcept) noexcept = 0;
  /// `CLOCK_MONOTONIC`, without that.
  [[nodiscard]] virtual std::timespec now() const noexcept = 0;

protected:
  ~ManagedHeap() = default;
};

} // namespace kiln::detail

/// Defined only where `Kiln::managed` is linked.
extern "C" [[gnu::weak, gnu::visibility("default")]] kiln::detail::ManagedHeap* kilnManagedHeap();
