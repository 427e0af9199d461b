#include "heap/heap_loan.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace kiln::detail {

namespace {

bool fitsIn(Interval bytes, const HeapBlock& home) {
  return home.isLive && bytes.clippedTo(home.bytes()) == bytes;
}

/// The parts of `bytes` before and after `inner`.
std::array<Interval, 2> endsOf(Interval bytes, Interval inner) {
  if (inner.empty()) return {bytes, {0, 0}};
  return {bytes.clippedTo({0, inner.begin}), bytes.clippedTo({inner.end, SIZE_MAX})};
}

/// A thread that has been served needs a moment to repeat its access.
void awaitWaiters(const HeapBlock& block) {
  if (block.waiters == 0) return;
  while (block.waiters != 0) std::this_thread::yield();
  std::this_thread::sleep_for(std::chrono::microseconds(1));
}

Interval resultsIn(const Block& block, const Piece& segment) {
  Interval all{0, 0};
  for (const Pieces* pieces : {&block.results, &block.guardedResults}) {
    const auto first = std::ranges::lower_bound(*pieces, segment.offset, {}, &Piece::offset);
    const auto end = std::ranges::lower_bound(*pieces, segment.endOffset(), {}, &Piece::offset);
    if (first != end) all = all.joinedWith(first->onHost()).joinedWith(std::prev(end)->onHost());
  }
  return all;
}

/// The pages of which the launch replaces every byte that is the heap block's.
Interval overwrittenPages(const Block& block, const HeapBlock& home) {
  if (!block.isOverwritten || block.results.size() != 1 || block.segments.size() != 1)
    return {0, 0};
  return home.pagesFilledBy(block.results[0].onHost());
}

} // namespace

bool HeapLoan::isPossibleOn(const DeviceInfo& device) noexcept {
  return isHeapResident() && device.isOpenCL() && !device.sharesHostMemory;
}

HeapLoan::~HeapLoan() {
  if (!isOpen_) return;
  const HeapPager::Lock lock(HeapPager::instance());
  end();
}

void HeapLoan::end() noexcept {
  if (!std::exchange(isOpen_, false)) return;
  for (const Use& use : uses_) --use.mirror->loans;
}

void HeapLoan::pin(const Block& block) {
  for (const Piece& segment : block.segments) {
    pins_.add(segment.onHost(), block.isWritten ? PageAccess::Write : PageAccess::Read,
              "a launch that copies it");
  }
}

bool HeapLoan::tryAddUses(std::size_t index) {
  // Each row takes commands of its own, which for short ones cost more than sending them.
  constexpr std::size_t shortestRow = std::size_t{128} << 10;
  const Block& block = given_.blocks[index];
  const std::size_t rows = block.segments.size();
  const std::size_t total = totalSize(block.segments);
  if (!block.patches.empty() ||
      (rows > 1 && (total < rows * shortestRow || block.size > 2 * total)))
    return false;
  const std::size_t before = uses_.size();
  for (const Piece& segment : block.segments) {
    const Interval bytes = segment.onHost();
    HeapBlock* const home = managedHeap()->blockAt(bytes.begin);
    if (home == nullptr || !fitsIn(bytes, *home) ||
        Mirror::deviceSizeOf(*home) + devicePadding > context_.device().maxAllocationSize) {
      uses_.resize(before);
      return false;
    }
    uses_.push_back({index, segment, resultsIn(block, segment), home});
  }
  return true;
}

void HeapLoan::begin(bool mayLend, Profile& profile) {
  if (!isHeapResident()) return;
  mayLend &= isPossibleOn(context_.device());
  uses_.reserve(given_.blocks.size());
  for (std::size_t index = 0; index < given_.blocks.size(); ++index) {
    const Block& block = given_.blocks[index];
    if (block.kind != Block::Kind::Host || !block.needsMemory()) continue;
    if (!mayLend || !tryAddUses(index)) pin(block);
  }

  // A pin waits for the loans on its block, so all pins come first.
  HeapPager& pager = HeapPager::instance();
  while (!uses_.empty()) {
    for (const Use& use : uses_) awaitWaiters(*use.home);
    std::optional<HeapPager::Lock> lock(std::in_place, pager);
    if (const std::optional<std::size_t> refused = claimAll(pager)) {
      lock.reset();
      pin(given_.blocks[*refused]);
      std::erase_if(uses_, [&](const Use& use) { return use.index == *refused; });
      continue;
    }
    use_ = pager.nextUse();
    losses_ = context_.backlog().lossCount();
    for (const Use& use : uses_) {
      use.mirror->lastUse = use_;
      if (use.mirror->array() != nullptr && !use.mirror->isOn(context_))
        HeapPager::evict(*use.mirror, "a launch on another device");
      ++use.mirror->loans;
    }
    isOpen_ = true;
    lent_ = given_;
    for (Use& use : uses_) lend(pager, use, profile);
    return;
  }
}

std::optional<std::size_t> HeapLoan::claimAll(HeapPager& pager) {
  for (Use& use : uses_) {
    use.mirror = pager.tryClaim(*use.home);
    if (use.mirror == nullptr || !fitsIn(use.segment.onHost(), *use.home)) return use.index;
    use.isOnlyLoan = use.mirror->loans == 0;
    // Another launch may be counting on a fetched page to stay writable.
    if (use.mirror->hasFetched() && !use.isOnlyLoan) return use.index;
    use.mirror->dropFetched(use.segment.onHost());
    // Devices that share out an array would take it from each other in every step.
    if (use.mirror->array() != nullptr && !use.mirror->isOn(context_) &&
        (!use.isOnlyLoan || use.segment.size <= use.home->size / 2))
      return use.index;
  }
  for (Use& use : uses_) {
    use.inner = use.mirror->withoutFetchedPages(use.segment.onHost());
    // Bytes that go back unprotected must be known to be the kernel's.
    const Block& block = given_.blocks[use.index];
    const bool mayHaveGaps = !block.guardedResults.empty() || block.results.size() > 1;
    if (mayHaveGaps && !use.results.empty() && use.results.clippedTo(use.inner) != use.results)
      return use.index;
  }
  return std::nullopt;
}

void HeapLoan::sendPages(Use& use, Profile& profile) {
  const Block& block = given_.blocks[use.index];
  Mirror& mirror = *use.mirror;
  for (const Interval end : endsOf(use.segment.onHost(), use.inner))
    mirror.sendBytes(end, block.name, profile);
  const Interval protectedResults = use.results.clippedTo(use.inner);
  needsLaunchSent_ |= !use.results.empty() && protectedResults != use.results;
  if (use.inner.empty()) return;

  // After `realloc` has shortened the block, fetched bytes may lie past its end, on its last page.
  const Interval skipped = overwrittenPages(block, *use.home).clippedTo(pagesRound(use.inner));
  use.writtenPages =
      protectedResults.empty() ? skipped : pagesRound(protectedResults).joinedWith(skipped);
  if (use.isOnlyLoan) use.writtenPages = use.writtenPages.joinedWith(mirror.fragmentedPart());
  for (const Interval part : endsOf(pagesRound(use.inner).joinedWith(use.writtenPages), skipped))
    mirror.send(part, block.name, profile);
}

void HeapLoan::lend(HeapPager& pager, Use& use, Profile& profile) {
  const Block& block = given_.blocks[use.index];
  Mirror& mirror = *use.mirror;
  mirror.checkLosses();
  if (mirror.array() == nullptr) {
    pager.makeRoom(context_, Mirror::deviceSizeOf(*use.home), use_);
    mirror.attach(context_, block.name);
    needsLaunchSent_ |= mirror.array()->memory().isNew();
  }
  sendPages(use, profile);
  mirror.endRound();

  const DeviceArray* array = mirror.array();
  if (block.segments.size() > 1 || block.hostOrigin() != use.home->begin) {
    const DeviceArray& view =
        views_.try_emplace(use.index, context_, block.size, block.name).first->second;
    const std::size_t offset = addressOf(use.segment.host) - use.home->begin;
    array->releaseUsers();
    Transfers transfers(context_, profile, Pace::Queue);
    transfers.copy(array->memory(), {offset, offset + use.segment.size}, view.memory(),
                   use.segment.offset);
    transfers.conclude();
    array = &view;
    needsLaunchSent_ |= block.isWritten;
  }
  Block& lent = lent_->blocks[use.index];
  lent.kind = Block::Kind::Buffer;
  lent.buffer = &array->storage();
  lent.size = array->storage().size();
  lent.unsure = {};
}

void HeapLoan::checkSent() const {
  if (isOpen_ && context_.backlog().lossCount() != losses_)
    throw DeviceError(context_.backlog().causeAfter(losses_));
}

void HeapLoan::commit(Profile& profile) {
  if (!isOpen_) return;
  const HeapPager::Lock lock(HeapPager::instance());
  for (const Use& use : uses_) {
    const Block& block = given_.blocks[use.index];
    if (const auto view = views_.find(use.index); view != views_.end() && !use.results.empty()) {
      const Piece piece = use.segment.at(use.results);
      use.mirror->array()->releaseUsers();
      Transfers transfers(context_, profile, Pace::Queue);
      transfers.copy(view->second.memory(), {piece.offset, piece.endOffset()},
                     use.mirror->array()->memory(), use.results.begin - use.home->begin);
      transfers.conclude();
    }
    for (const Interval end : endsOf(use.results, use.inner))
      use.mirror->fetchBytes(end, block.name, profile);
  }
  if (needsLaunchSent_) checkSent();
  for (const Use& use : uses_)
    use.mirror->markWritten(use.writtenPages, given_.blocks[use.index].name);
  end();
}

void HeapLoan::spoil(const std::string& cause) noexcept {
  if (!isOpen_) return;
  const HeapPager::Lock lock(HeapPager::instance());
  for (const Use& use : uses_) use.mirror->spoil(use.writtenPages, cause);
  end();
}

bool HeapLoan::tryMakeRoom() {
  if (!isHeapResident()) return false;
  HeapPager& pager = HeapPager::instance();
  const HeapPager::Lock lock(pager);
  return pager.tryEvict(context_, use_);
}

} // namespace kiln::detail
