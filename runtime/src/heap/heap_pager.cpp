#include "heap/heap_pager.hpp"

#include "memory/transfer_log.hpp"
#include "support/code_names.hpp"
#include "support/process.hpp"

#include <algorithm>
#include <system_error>

namespace kiln::detail {

namespace {

/// Each takes a few of the system's 65,530 mappings.
constexpr std::size_t mostMirrors = 8192;

} // namespace

HeapPager& HeapPager::instance() { return perProcess<HeapPager>(); }

Mirror* HeapPager::mirrorOf(HeapBlock& block) {
  if (block.mirror != nullptr || isExiting() || mirrors_.size() >= mostMirrors) return block.mirror;
  if (!isServing_) {
    try {
      service_.start([this](const PageRequest& request) { return tryServe(request); },
                     [this] { return tryFetchExpected(); });
    } catch (const std::system_error&) {
      return nullptr;
    }
    isServing_ = true;
  }
  for (std::atomic<PageRun>& run : block.home) run = PageRun();
  // A pointer that a kernel does not follow may lead to a block that another thread is freeing.
  block.pager = this;
  if (block.isLive) return block.mirror = &mirrors_.emplace_back(block);
  block.pager = nullptr;
  return nullptr;
}

Mirror* HeapPager::tryClaim(HeapBlock& block) {
  if (block.isKept || (block.mirror == nullptr && block.pins != 0) || mirrorOf(block) == nullptr)
    return nullptr;
  for (std::atomic<PageRun>& run : block.home) {
    if (run.load().end != 0) run = PageRun();
  }
  return block.pins != 0 || block.isKept || managedHeap()->isForking() ? nullptr : block.mirror;
}

void HeapPager::fetch(Interval bytes) {
  for (Interval rest = bytes; HeapBlock* const block = managedHeap()->firstBlockIn(rest);) {
    rest.begin = block->pages().end;
    if (const Lock lock(*this); (block->isKept ? block->mirror : mirrorOf(*block)) == nullptr)
      continue;
    service_.request({*block,
                      pagesRound(bytes.clippedTo(block->pages())),
                      PageAccess::Write,
                      "kiln::fetch",
                      {},
                      bytes});
  }
}

void HeapPager::evict(Mirror& mirror, const char* why) {
  Profile moved;
  mirror.evict(moved);
  logTransfers(why, moved, mirror.lastWrittenAs());
}

bool HeapPager::tryEvict(const Context& context, std::uint64_t use) {
  const auto ageOf = [&](const Mirror& mirror) {
    return mirror.isOn(context) && mirror.loans == 0 ? mirror.lastUse : UINT64_MAX;
  };
  const auto oldest = std::ranges::min_element(mirrors_, {}, ageOf);
  if (oldest == mirrors_.end() || ageOf(*oldest) >= use) return false;
  evict(*oldest, "eviction from a full device");
  return true;
}

void HeapPager::makeRoom(Context& context, std::size_t bytes, std::uint64_t use) {
  const auto bytesInUse = [&] {
    std::size_t total = 0;
    for (const Mirror& mirror : mirrors_)
      total += mirror.isOn(context) ? mirror.array()->memory().capacity() : 0;
    return total;
  };
  // Drivers allocate lazily, and a failure in a queued launch comes too late to be repaired.
  const std::size_t room = context.device().globalMemorySize / 8 * 7;
  if (context.pool().usedBytes() + bytes <= room) return;
  while (bytesInUse() + bytes > room && tryEvict(context, use)) {
  }
}

void HeapPager::bringHome(HeapBlock& block, Interval bytes, PageAccess access,
                          const char* caller) noexcept {
  service_.request({block, pagesRound(bytes), access, caller, {}});
}

void HeapPager::serveFault(HeapBlock& block, std::uintptr_t address, PageAccess access,
                           std::span<void* const> frames) noexcept {
  if (holder_.load(std::memory_order_relaxed) == std::this_thread::get_id())
    endProcess("Kiln touched a protected page while it held the pager's lock; please report this");
  service_.request({block, pagesRound({address, address + 1}), access, nullptr, frames});
}

bool HeapPager::tryServe(const PageRequest& request) {
  const Lock lock(*this);
  HeapBlock& block = request.block;
  Mirror* const mirror = block.mirror;
  const Interval pages = request.pages.clippedTo(block.pages());
  if (mirror == nullptr || pages.empty()) return true;
  const bool isFault = request.caller == nullptr;
  const PageAccess access = request.access;
  // A kernel that calls `exit` never ends its loan.
  if (mirror->loans != 0 && (!isFault || access == PageAccess::Write) && !isExiting()) return false;

  ++served;
  Profile moved;
  // The statistics should name the code that each byte came home for.
  const bool mayGoOn = isFault && !settings().printsStatistics;
  using enum Mirror::Reach;
  mirror->bringHome(pages, access,
                    mayGoOn                   ? AheadAndLater
                    : request.fetched.empty() ? Ahead
                                              : Exact,
                    moved);
  if (mirror->isExpected() && std::ranges::count(beingRead_, &block) == 0)
    beingRead_.push_back(&block);
  if (!request.fetched.empty()) mirror->addFetched(request.fetched);
  if (moved.bytesFromDevice != 0 && settings().printsStatistics) {
    countFetch(isFault ? labelOfStack(request.frames) : request.caller, mirror->lastWrittenAs(),
               moved.bytesFromDevice);
  }
  if (block.isKept && access == PageAccess::Write && pages == block.pages() && mirror->loans == 0)
    remove(block);
  return true;
}

bool HeapPager::tryFetchExpected() {
  if (beingRead_.empty()) return false;
  // A launch that is waiting for the lock gets it first.
  std::this_thread::sleep_for(std::chrono::microseconds(1));
  const ExitDelay delay;
  const Lock lock(*this);
  HeapBlock* const block = beingRead_.front();
  beingRead_.pop_front();
  Profile moved;
  if (!isExiting() && block->mirror != nullptr && block->mirror->tryFetchExpected(moved))
    beingRead_.push_back(block);
  return true;
}

Interval HeapPager::zero(HeapBlock& block, Interval bytes) noexcept {
  const Lock lock(*this);
  Mirror* const mirror = block.mirror != nullptr ? tryClaim(block) : nullptr;
  if (mirror == nullptr || mirror->loans != 0) return {0, 0};
  const Interval pages = block.pagesFilledBy(bytes);
  return pages.empty() ? pages : mirror->zero(pages).clippedTo(bytes);
}

bool HeapPager::discard(HeapBlock& block) noexcept {
  std::optional<Lock> lock(std::in_place, *this);
  while (block.mirror != nullptr && block.mirror->loans != 0 && !isExiting()) {
    lock.reset();
    std::this_thread::yield();
    lock.emplace(*this);
  }
  if (block.mirror == nullptr) return false;
  if (block.mirror->array() == nullptr || tryClaim(block) == nullptr) {
    remove(block);
    return false;
  }
  block.mirror->discard();
  return true;
}

void HeapPager::forget(HeapBlock& block) noexcept {
  const Lock lock(*this);
  remove(block);
}

void HeapPager::remove(HeapBlock& block) {
  mirrors_.remove_if([&](const Mirror& mirror) { return &mirror == block.mirror; });
  block.mirror = nullptr;
  block.pager = nullptr;
}

} // namespace kiln::detail
