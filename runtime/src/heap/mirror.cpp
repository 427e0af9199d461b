#include "heap/mirror.hpp"

#include "queue/stream.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <bit>
#include <iterator>

namespace kiln::detail {

namespace {

[[noreturn]] void endForLoss(const Context& context, const std::string& cause) {
  endProcess(concat(context.device().name,
                    " was lost while it held the only copy of managed memory: ", cause));
}

} // namespace

DeviceArray::DeviceArray(Context& context, std::size_t size, const char* name)
    : context_(&context), storage_(BufferStorage::createUntracked(context, size, name)) {}

void DeviceArray::releaseUsers() const noexcept {
  if (!storage_->isAbandoned()) releaseHeld();
}

Mirror::Mirror(HeapBlock& block) : block_(block), pages_(block.pages()), hostBytes_(pages_.size()) {
  preparePages(pages_);
}

Mirror::~Mirror() {
  unsettle();
  if (!absent_.empty() || !onDevice_.empty()) setProtection(pages_, Protection::Writable);
}

void Mirror::setProtection(Interval pages, Protection protection) noexcept {
  protect(pages, protection);
  ++block_.changes;
}

Piece Mirror::pieceOf(Interval pages) const noexcept {
  const std::uintptr_t begin = std::max(pages.begin, block_.begin);
  return {std::bit_cast<std::byte*>(begin), begin - block_.begin, pages.end - begin};
}

IntervalSet Mirror::guarded() const {
  IntervalSet all = absent_;
  for (const Interval part : onDevice_.present(pages_)) all.add(part);
  return all;
}

Interval Mirror::fragmentedPart() const {
  constexpr std::size_t mostIntervals = 64;
  if (absent_.intervalCount() + onDevice_.intervalCount() <= mostIntervals || !fetched_.empty())
    return {0, 0};
  const QuickVector<Interval> parts = guarded().present(pages_);
  return parts.front().joinedWith(parts.back());
}

void Mirror::attach(Context& context, const char* name) {
  array_.emplace(context, deviceSizeOf(block_), name);
  losses_ = context.backlog().lossCount();
}

void Mirror::evict(Profile& moved) noexcept {
  unsettle();
  makeReadable(pages_, moved);
  makeWritable(pages_);
  array_.reset();
}

void Mirror::discard() noexcept {
  constexpr std::size_t mostKeptBytes = std::size_t{256} << 10;
  array_.reset();
  onDevice_.clear();
  written_.clear();
  zeros_.clear();
  fetched_.clear();
  const Interval first{pages_.begin, pages_.begin + (startsOnHost_ ? heapPage : 0)};
  makeAbsent({first.end, pages_.end});
  if (startsOnHost_) {
    setProtection(first, Protection::Writable);
    absent_.remove(first);
  }
  if (hostBytes_ > mostKeptBytes) {
    clearPages(pages_);
    hostBytes_ = 0;
  }
  endRound();
  unsettle();
  block_.isSettled = !startsOnHost_;
}

void Mirror::send(Interval pages, const char* name, Profile& profile) {
  if (pages.empty() || onDevice_.contains(pages)) return;
  QuickVector<Interval> stale = onDevice_.missing(pages);
  onDevice_.add(pages);
  // Launches that work through a block row by row would each need a command, and could not be
  // fused. Its absent pages need no copy, and are protected already.
  constexpr int sendsBeforeAllAbsent = 4;
  if (++sends_ >= sendsBeforeAllAbsent) {
    for (const Interval absent : absent_.present(pages_)) {
      std::ranges::copy(onDevice_.missing(absent), std::back_inserter(stale));
      onDevice_.add(absent);
    }
  }
  try {
    Transfers transfers(array_->context(), profile, Pace::Queue);
    for (const Interval part : stale) {
      for (const Interval newer : absent_.missing(part)) {
        array_->releaseUsers();
        setProtection(newer, Protection::ReadOnly);
        const Piece piece = pieceOf(newer);
        transfers.upload(array_->memory(), {{&piece, 1}}, name);
      }
      for (const Interval zeros : zeros_.present(part)) {
        constexpr std::array<std::byte, 4> word{};
        array_->releaseUsers();
        const Piece piece = pieceOf(zeros);
        transfers.fill(array_->memory(), {piece.offset, piece.endOffset()}, word);
      }
    }
    transfers.conclude();
  } catch (const std::exception& error) {
    for (const Interval part : stale) spoil(part, error.what());
    throw;
  }
}

void Mirror::makeAbsent(Interval pages) noexcept {
  if (absent_.contains(pages)) return;
  setProtection(pages, Protection::Absent);
  absent_.add(pages);
}

void Mirror::markWritten(Interval pages, const char* name) noexcept {
  if (pages.empty()) return;
  if (settings().printsStatistics) lastWrittenAs_ = name;
  if (written_.contains(pages)) return;
  makeAbsent(pages);
  onDevice_.add(pages);
  written_.add(pages);
  zeros_.remove(pages);
}

void Mirror::spoil(Interval pages, const std::string& cause) noexcept {
  if (pages.empty()) return;
  unsettle();
  if (!written_.present(pages).empty()) endForLoss(array_->context(), cause);
  for (const Interval present : absent_.missing(pages))
    setProtection(present, Protection::Writable);
  onDevice_.remove(pages);
}

void Mirror::checkLosses() noexcept {
  const Backlog* const backlog = array_ ? &array_->context().backlog() : nullptr;
  if (backlog == nullptr || backlog->lossCount() == losses_) return;
  const std::size_t count = backlog->lossCount();
  spoil(pages_, backlog->causeAfter(losses_));
  losses_ = count;
}

void Mirror::endRound() {
  expected_.clear();
  for (ReadAhead& each : readAheads_) each.endRound();
  if (++quietLaunches_ >= patience_ && !block_.isSettled &&
      onDevice_.contains(pagesRound(block_.bytes())))
    block_.isSettled = true;
}

void Mirror::unsettle() noexcept {
  quietLaunches_ = 0;
  sends_ = 0;
  block_.isSettled = false;
}

void Mirror::addFetched(Interval bytes) {
  fetched_.emplace(bytes.begin, bytes.end);
  unsettle();
}

Interval Mirror::withoutFetchedPages(Interval bytes) const {
  Interval rest = bytes;
  for (const auto& [begin, end] : fetched_) {
    if (end <= bytes.begin) rest.begin = std::max(rest.begin, roundUp(end, heapPage));
    if (begin >= bytes.end) rest.end = std::min(rest.end, begin / heapPage * heapPage);
  }
  return rest;
}

void Mirror::dropFetched(Interval bytes) {
  std::erase_if(fetched_, [&](const auto& each) {
    return each.first < bytes.end && bytes.begin < each.second;
  });
}

void Mirror::sendBytes(Interval bytes, const char* name, Profile& profile) {
  if (bytes.empty()) return;
  array_->releaseUsers();
  const Piece piece = pieceOf(bytes);
  Transfers transfers(array_->context(), profile, Pace::Queue);
  transfers.upload(array_->memory(), {{&piece, 1}}, name);
  transfers.conclude();
}

void Mirror::fetchBytes(Interval bytes, const char* name, Profile& profile) {
  if (!bytes.empty())
    Transfers(array_->context(), profile).downloadAndWait(array_->memory(), pieceOf(bytes), name);
}

void Mirror::download(Interval pages, Profile& moved) noexcept {
  array_->releaseUsers();
  try {
    fillAbsent(pages, [&](std::byte* aside) {
      Piece piece = pieceOf(pages);
      piece.host = aside + (pages.size() - piece.size);
      Transfers(array_->context(), moved).downloadAndWait(array_->memory(), piece, "the heap");
      checkLosses();
    });
  } catch (const std::exception& error) {
    endForLoss(array_->context(), error.what());
  }
  ++block_.changes;
  written_.remove(pages);
  absent_.remove(pages);
  hostBytes_ += pages.size();
}

void Mirror::makeReadable(Interval pages, Profile& moved) noexcept {
  for (const Interval part : written_.present(pages)) download(part, moved);
  for (const Interval part : zeros_.present(pages)) clearPages(part);
  for (const Interval part : absent_.present(pages)) {
    for (const Interval same : onDevice_.present(part)) setProtection(same, Protection::ReadOnly);
    for (const Interval own : onDevice_.missing(part)) setProtection(own, Protection::Writable);
    hostBytes_ += part.size();
  }
  absent_.remove(pages);
  zeros_.remove(pages);
}

void Mirror::makeWritable(Interval pages) noexcept {
  if (onDevice_.present(pages).empty()) return;
  setProtection(pages, Protection::Writable);
  onDevice_.remove(pages);
}

void Mirror::bringHome(Interval pages, PageAccess access, Reach reach, Profile& moved) noexcept {
  const bool isWrite = access == PageAccess::Write;
  if (!absent_.present(pages).empty() || (isWrite && !onDevice_.present(pages).empty())) {
    // A fault costs about as much as this many launches gain.
    constexpr std::size_t enoughLaunches = 256;
    if (array_ && block_.isSettled && quietLaunches_ < patience_ + enoughLaunches) patience_ *= 4;
    unsettle();
    startsOnHost_ |= !array_ && pages == Interval{pages_.begin, pages_.begin + heapPage};
    ReadAhead& readAhead = readAheads_[std::size_t(access)];
    Interval wide = reach == Reach::Exact ? pages : readAhead.widen(pages, pages_);
    if (reach == Reach::AheadAndLater && !isWrite) {
      constexpr std::size_t step = ReadAhead::longestWait;
      if (const Interval next = readAhead.follow(wide, pages_);
          !next.empty() || wide.size() > step) {
        expected_.add(wide);
        expected_.add(next);
        wide = wide.clippedTo({pages.begin / step * step, roundUp(pages.end, step)});
        expected_.remove(wide);
      }
    }
    makeReadable(wide, moved);
    if (isWrite) makeWritable(wide);
  }
  // A launch is about to protect more.
  if (loans != 0) return;
  for (const Interval run : (isWrite ? guarded() : absent_).missing(pages_)) {
    if (run.clippedTo(pages).empty()) continue;
    block_.home[std::size_t(access)] = {std::uint32_t((run.begin - pages_.begin) / heapPage),
                                        std::uint32_t((run.end - pages_.begin) / heapPage)};
  }
}

bool Mirror::tryFetchExpected(Profile& moved) noexcept {
  if (expected_.empty() || loans != 0) return false;
  Interval next = expected_.present(pages_).front();
  next.end = std::min(next.end, roundUp(next.begin + 1, ReadAhead::longestWait));
  expected_.remove(next);
  for (const Interval part : written_.present(next)) download(part, moved);
  return true;
}

Interval Mirror::zero(Interval pages) noexcept {
  const QuickVector<Interval> runs = guarded().present(pages);
  if (runs.empty()) return {0, 0};
  const Interval longest = std::ranges::max(runs, {}, &Interval::size);
  unsettle();
  makeAbsent(longest);
  onDevice_.remove(longest);
  written_.remove(longest);
  zeros_.add(longest);
  return longest;
}

} // namespace kiln::detail
