#include "heap/heap_loan.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace kiln::detail {

namespace {

bool fitsIn(const Block& block, const HeapBlock& home) {
  const Interval used = block.segments[0].onHost();
  return home.isLive && used.clippedTo(home.bytes()) == used;
}

/// The large heap block that could stand for all of a layout's block; or null.
HeapBlock* homeOf(const Block& block, const ClDevice& device) {
  if (block.segments.size() != 1 || !block.patches.empty()) return nullptr;
  const std::uintptr_t first = addressOf(block.segments[0].host);
  HeapBlock* const home = managedHeap()->firstBlockIn({first, first + 1});
  const bool fits = home != nullptr && fitsIn(block, *home) &&
                    Mirror::deviceSizeOf(*home) + devicePadding <= device.maxAllocationSize;
  return fits ? home : nullptr;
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

/// The host addresses from the first that the launch may write to the last.
Interval writtenPartOf(const Block& block) {
  Interval all{0, 0};
  for (const Pieces* pieces : {&block.results, &block.guardedResults}) {
    if (!pieces->empty())
      all = all.joinedWith(pieces->front().onHost()).joinedWith(pieces->back().onHost());
  }
  return all;
}

/// The pages of which the launch replaces every byte that is the heap block's.
Interval overwrittenPages(const Block& block, const HeapBlock& home) {
  if (!block.isOverwritten || block.results.size() != 1) return {0, 0};
  const Interval bytes = block.results[0].onHost();
  return {bytes.begin == home.begin ? home.pages().begin : roundUp(bytes.begin, heapPage),
          bytes.end == home.bytes().end ? home.pages().end : bytes.end / heapPage * heapPage};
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

void HeapLoan::begin(bool mayLend, Profile& profile) {
  if (!isHeapResident()) return;
  mayLend &= isPossibleOn(context_.device());
  for (std::size_t index = 0; index < given_.blocks.size(); ++index) {
    const Block& block = given_.blocks[index];
    if (block.kind != Block::Kind::Host || !block.needsMemory()) continue;
    if (HeapBlock* home = mayLend ? homeOf(block, context_.device()) : nullptr) {
      uses_.push_back({index, home});
    } else {
      pin(block);
    }
  }

  // A pin waits for the loans on its block, so all pins come first.
  HeapPager& pager = HeapPager::instance();
  while (!uses_.empty()) {
    for (const Use& use : uses_) awaitWaiters(*use.home);
    std::optional<HeapPager::Lock> lock(std::in_place, pager);
    const auto refused =
        std::ranges::find_if_not(uses_, [&](Use& use) { return tryClaim(pager, use); });
    if (refused != uses_.end()) {
      lock.reset();
      pin(given_.blocks[refused->index]);
      uses_.erase(refused);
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

bool HeapLoan::tryClaim(HeapPager& pager, Use& use) const {
  const Block& block = given_.blocks[use.index];
  const Interval bytes = block.segments[0].onHost();
  use.mirror = pager.tryClaim(*use.home);
  if (use.mirror == nullptr || !fitsIn(block, *use.home)) return false;
  use.isOnlyLoan = use.mirror->loans == 0;
  use.inner = use.mirror->withoutFetchedPages(bytes);
  // Bytes that go back unprotected must be known to be the kernel's.
  const bool hasGaps = !block.guardedResults.empty() || block.results.size() > 1;
  if (hasGaps && writtenPartOf(block).clippedTo(use.inner) != writtenPartOf(block)) return false;
  // Devices that share out an array would take it from each other in every step.
  return use.mirror->array() == nullptr || use.mirror->isOn(context_) ||
         (use.isOnlyLoan && bytes.size() > use.home->size / 2);
}

void HeapLoan::sendPages(Use& use, Profile& profile) {
  const Block& block = given_.blocks[use.index];
  const Interval bytes = block.segments[0].onHost();
  Mirror& mirror = *use.mirror;
  mirror.dropFetched(bytes);
  for (const Interval end : endsOf(bytes, use.inner)) mirror.sendBytes(end, block.name, profile);
  const Interval written = writtenPartOf(block);
  needsLaunchSent_ |= !written.empty() && written.clippedTo(use.inner) != written;
  if (use.inner.empty()) return;

  const Interval skipped = overwrittenPages(block, *use.home);
  if (const Interval part = written.clippedTo(use.inner); !part.empty())
    use.written = pagesRound(part);
  use.written = use.written.joinedWith(skipped);
  if (use.isOnlyLoan) use.written = use.written.joinedWith(mirror.fragmentedPart());
  for (const Interval part : endsOf(pagesRound(use.inner).joinedWith(use.written), skipped))
    mirror.send(part, block.name, profile);
}

void HeapLoan::lend(HeapPager& pager, Use& use, Profile& profile) {
  const Block& block = given_.blocks[use.index];
  const Piece& segment = block.segments[0];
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
  if (block.hostOrigin() != use.home->begin) {
    const DeviceArray& view = use.view.emplace(context_, block.size, block.name);
    const std::size_t offset = addressOf(segment.host) - use.home->begin;
    array->releaseUsers();
    Transfers transfers(context_, profile, Pace::Queue);
    transfers.copy(array->memory(), {offset, offset + segment.size}, view.memory(), segment.offset);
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
    if (const Interval part = writtenPartOf(block); use.view && !part.empty()) {
      const Piece piece = block.segments[0].at(part);
      use.mirror->array()->releaseUsers();
      Transfers transfers(context_, profile, Pace::Queue);
      transfers.copy(use.view->memory(), {piece.offset, piece.endOffset()},
                     use.mirror->array()->memory(), part.begin - use.home->begin);
      transfers.conclude();
    }
    for (const Interval end : endsOf(writtenPartOf(block), use.inner))
      use.mirror->fetchBytes(end, block.name, profile);
  }
  if (needsLaunchSent_) checkSent();
  for (const Use& use : uses_) use.mirror->markWritten(use.written, given_.blocks[use.index].name);
  end();
}

void HeapLoan::spoil(const std::string& cause) noexcept {
  if (!isOpen_) return;
  const HeapPager::Lock lock(HeapPager::instance());
  for (const Use& use : uses_) use.mirror->spoil(use.written, cause);
  end();
}

bool HeapLoan::tryMakeRoom() {
  if (!isHeapResident()) return false;
  HeapPager& pager = HeapPager::instance();
  const HeapPager::Lock lock(pager);
  return pager.tryEvict(context_, use_);
}

} // namespace kiln::detail
