#include "memory/buffer_storage.hpp"

#include "support/sanitizer.hpp"
#include "support/settings.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace kiln::detail {

namespace {

constexpr const char* bufferName = "a Buffer";
constexpr std::size_t pageSize = 4096;
/// A smaller stretch of zeros is not worth a command of its own.
constexpr std::size_t smallestFill = 64;

void repeat(std::span<std::byte> to, std::span<const std::byte> element) {
  std::memmove(to.data(), element.data(), element.size());
  // Doubles while the source still fits a cache.
  std::size_t source = element.size();
  for (std::size_t done = source; done < to.size();) {
    const std::size_t size = std::min(source, to.size() - done);
    std::memcpy(to.data() + done, to.data(), size);
    done += size;
    if (source < 4 * pageSize) source = done;
  }
}

std::size_t paddedSize(std::size_t size) {
  return roundUp(size + devicePadding, widestSharingAlignment);
}

} // namespace

void BufferStorage::Release::operator()(BufferStorage* storage) const noexcept {
  announceRelease(&storage->references_);
  if (storage->references_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  announceAcquire(&storage->references_);
  const OwnWork own;
  delete storage;
}

BufferStorage::BufferStorage(std::size_t size, std::size_t elementSize, std::size_t alignment)
    : size_(size), elementSize_(elementSize), alignment_(alignment),
      hostMemory_(paddedSize(size), alignment) {
  host = hostMemory_.data();
  if (!hostMemory_.isZeroed()) std::memset(host + size, 0, paddedSize(size) - size);
  zeros_.add(whole());
}

BufferStorage::Reference BufferStorage::create(std::size_t size, std::size_t elementSize,
                                               std::size_t alignment) {
  return Reference(new BufferStorage(size, elementSize, alignment));
}

BufferStorage::Reference BufferStorage::createUntracked(Context& context, std::size_t size,
                                                        const char* name) {
  return Reference(new BufferStorage(context.pool().allocate(size, name), size));
}

BufferStorage::Reference BufferStorage::share() noexcept {
  references_.fetch_add(1, std::memory_order_relaxed);
  return Reference(this);
}

void BufferStorage::adopt(Context& context, DeviceMemory memory) {
  isAdopted_ = true;
  copies_.emplace_back(new Copy{&context, std::move(memory), {}});
  invalidateAllBut(&context);
}

void BufferStorage::useOnHost(Interval part, Access access, Profile& profile) {
  const std::lock_guard lock(mutex_);
  if (access == Access::Write) settleSharers(nullptr);
  checkQueuedWork();
  fetch(part, profile);
  if (access == Access::Read) return;
  hostMemory_.touch();
  zeros_.remove(part);
  for (const auto& copy : copies_) copy->valid.remove(part);
}

const DeviceMemory& BufferStorage::useOnDevice(Context& context, bool needsContents,
                                               const char* name, Profile& profile, Pace pace) {
  if (untracked_) return untracked_;
  const std::lock_guard lock(mutex_);
  hostOwns.store(false, std::memory_order_relaxed);
  settleSharers(&context);
  checkQueuedWork();
  Copy& copy = copyOn(context, name);
  if (!needsContents || copy.valid.contains(whole())) return copy.memory;
  if (!needsZeros_ && zeros_.contains(whole())) return copy.memory;

  const Backlog::Mark before = copy.lastQueued;
  Transfers transfers(context, profile, pace);
  for (const Interval stale : copy.valid.missing(whole())) {
    IntervalSet filled;
    for (const Interval zeros : zeros_.present(stale)) {
      constexpr std::array<std::byte, 4> word{};
      if (copy.memory.isHostMemory() || zeros.size() < smallestFill) continue;
      const Interval words{roundUp(zeros.begin, word.size()),
                           zeros.end / word.size() * word.size()};
      transfers.fill(copy.memory, words, word);
      filled.add(words);
    }
    for (const Interval part : filled.missing(stale)) {
      fetch(part, profile);
      const Piece piece{host + part.begin, part.begin, part.size()};
      transfers.upload(copy.memory, {{&piece, 1}}, name);
    }
  }
  if (const Backlog::Mark mark = transfers.conclude()) copy.lastQueued = mark;
  // A wait among those transfers may have found earlier work lost.
  if (!context.backlog().causeOfLoss(before, before).empty()) copy.lastQueued = before;
  copy.valid.add(whole());
  return copy.memory;
}

void BufferStorage::markWritten(const Context& context, const char* name) {
  if (untracked_) return;
  const std::lock_guard lock(mutex_);
  invalidateAllBut(&context);
  if (settings().printsStatistics) lastWrittenAs_ = name;
}

void BufferStorage::markFetched() {
  const std::lock_guard lock(mutex_);
  hostMemory_.touch();
  validOnHost_.add(whole());
}

std::string BufferStorage::lastWrittenAs() {
  const std::lock_guard lock(mutex_);
  return lastWrittenAs_;
}

void BufferStorage::noteQueued(const Context& context, Backlog::Mark mark) {
  if (untracked_) return;
  const std::lock_guard lock(mutex_);
  if (Copy* copy = findCopy(context)) copy->lastQueued = mark;
}

bool BufferStorage::undoWrite(const Context& context) {
  if (untracked_) return false;
  const std::lock_guard lock(mutex_);
  Copy* spoilt = findCopy(context);
  if (spoilt == nullptr || (!spoilt->memory.isHostMemory() && tryDrop(*spoilt))) return true;
  invalidateAllBut(&context);
  return false;
}

/// Forgets a copy's contents if they are all to be had elsewhere.
bool BufferStorage::tryDrop(Copy& spoilt) {
  IntervalSet elsewhere = validOnHost_;
  for (const Interval part : zeros_.present(whole())) elsewhere.add(part);
  for (const auto& copy : copies_) {
    if (copy.get() == &spoilt) continue;
    for (const Interval part : copy->valid.present(whole())) elsewhere.add(part);
  }
  if (!elsewhere.contains(whole())) return false;
  spoilt.valid.clear();
  return true;
}

void BufferStorage::checkQueuedWork() {
  for (const auto& copy : copies_) {
    Backlog& backlog = copy->context->backlog();
    if (backlog.causeOfLoss(copy->lastQueued, copy->lastQueued).empty()) continue;
    const Backlog::Mark lost = std::exchange(copy->lastQueued, 0);
    if (!tryDrop(*copy)) backlog.report(lost, lost);
  }
}

/// Queued work on a device that shares host memory must end before anyone else, but for `context`,
/// changes or frees that memory.
void BufferStorage::settleSharers(const Context* context) noexcept {
  for (const auto& copy : copies_) {
    if (copy->context != context && copy->memory.isHostMemory() && copy->lastQueued != 0)
      copy->context->backlog().settle();
  }
}

QueuedWork BufferStorage::fill(std::span<const std::byte> element, Pace pace) {
  const std::lock_guard lock(mutex_);
  const auto inUse =
      std::ranges::find_if(copies_, [](const auto& copy) { return !copy->valid.empty(); });
  if (inUse == copies_.end() || isDriverInherited()) {
    settleSharers(nullptr);
    hostMemory_.touch();
    repeat({host, size_}, element);
    invalidateAllBut(nullptr);
    return {};
  }
  Copy& copy = **inUse;
  // The element may lie in this very buffer.
  const std::vector<std::byte> pattern(element.begin(), element.end());
  Profile unused;
  Transfers transfers(*copy.context, unused, isExposed() ? Pace::Wait : pace);
  settleSharers(copy.context);
  invalidateAllBut(copy.context);
  transfers.fill(copy.memory, whole(), pattern);
  const Backlog::Mark mark = transfers.conclude();
  copy.lastQueued = mark;
  return {&copy.context->backlog(), mark};
}

BufferStorage::Reference BufferStorage::clone(Profile& profile) {
  Reference twin = create(size_, elementSize_, alignment_);
  const std::lock_guard lock(mutex_);
  for (const auto& copy : copies_) copy->context->backlog().settle(copy->lastQueued);
  checkQueuedWork();
  const auto copyOnHost = [&](Interval part) {
    fetch(part, profile);
    twin->hostMemory_.touch();
    std::memcpy(twin->host + part.begin, host + part.begin, part.size());
    twin->validOnHost_.add(part);
  };
  const auto onDevice = std::ranges::find_if(copies_, [this](const auto& copy) {
    return copy->valid.contains(whole()) ||
           (!copy->valid.empty() && !validOnHost_.contains(whole()));
  });
  if (onDevice == copies_.end() || isDriverInherited()) {
    for (const Interval part : zeros_.missing(whole())) copyOnHost(part);
    twin->zeros_ = zeros_;
    return twin;
  }

  const Copy& source = **onDevice;
  Copy& target = twin->copyOn(*source.context, bufferName);
  twin->zeros_.clear();
  for (const Interval part : source.valid.missing(whole())) copyOnHost(part);
  Transfers transfers(*source.context, profile);
  for (const Interval part : source.valid.present(whole())) {
    transfers.copy(source.memory, part, target.memory, part.begin);
    target.valid.add(part);
  }
  transfers.finish();
  return twin;
}

BufferStorage::Copy* BufferStorage::findCopy(const Context& context) const {
  const auto found =
      std::ranges::find_if(copies_, [&](const auto& copy) { return copy->context == &context; });
  return found != copies_.end() ? found->get() : nullptr;
}

BufferStorage::Copy& BufferStorage::copyOn(Context& context, const char* name) {
  if (Copy* known = findCopy(context)) return *known;
  if (context.device().sharesHostMemory) hostMemory_.touch();
  MemoryPool& pool = context.pool();
  DeviceMemory memory =
      context.device().sharesHostMemory
          ? pool.wrap(host, paddedSize(size_), true, name)
          : pool.allocate(size_, name, isAwaited_ ? Location::Host : Location::Device);
  return *copies_.emplace_back(new Copy{&context, std::move(memory), {}});
}

void BufferStorage::fetch(Interval part, Profile& profile) {
  if (validOnHost_.contains(part)) return;
  for (const Interval stale : validOnHost_.missing(part)) {
    for (const Interval zeros : zeros_.present(stale)) {
      if (!hostMemory_.isZeroed()) std::memset(host + zeros.begin, 0, zeros.size());
      validOnHost_.add(zeros);
    }
  }
  for (const auto& copy : copies_) {
    if (validOnHost_.contains(part)) return;
    Transfers transfers(*copy->context, profile);
    for (const Interval stale : validOnHost_.missing(part)) {
      for (const Interval found : copy->valid.present(stale)) {
        hostMemory_.touch();
        transfers.downloadAndWait(copy->memory, {host + found.begin, found.begin, found.size()},
                                  bufferName);
        copy->context->backlog().report(copy->lastQueued, copy->lastQueued);
        validOnHost_.add(found);
      }
    }
  }
}

/// Null stands for the host.
void BufferStorage::invalidateAllBut(const Context* context) {
  const auto keepIf = [this](IntervalSet& valid, bool isKept) {
    if (isKept) {
      valid.add(whole());
    } else {
      valid.clear();
    }
  };
  zeros_.clear();
  keepIf(validOnHost_, context == nullptr);
  for (const auto& copy : copies_) keepIf(copy->valid, copy->context == context);
}

} // namespace kiln::detail
