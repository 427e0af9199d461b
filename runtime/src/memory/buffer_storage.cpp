#include "memory/buffer_storage.hpp"

#include "support/sanitizer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

namespace kiln::detail {

namespace {

constexpr const char* bufferName = "a Buffer";
constexpr std::size_t pageSize = 4096;
/// What drivers that share host memory ask for.
constexpr std::size_t leastAlignment = 128;
/// From here up, host memory is mapped, and costs nothing until the host touches it.
constexpr std::size_t smallestMapped = std::size_t{1} << 20;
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

} // namespace

void BufferStorage::FreeHost::operator()(std::byte* memory) const noexcept {
  if (mappedSize != 0) {
    munmap(memory, mappedSize);
  } else {
    std::free(memory);
  }
}

void BufferStorage::Release::operator()(BufferStorage* storage) const noexcept {
  announceRelease(&storage->references_);
  if (storage->references_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  announceAcquire(&storage->references_);
  delete storage;
}

BufferStorage::BufferStorage(std::size_t size, std::size_t elementSize, std::size_t alignment)
    : size_(size), elementSize_(elementSize), alignment_(alignment), hostMemory_(nullptr, {0}) {
  const std::size_t padded = size + devicePadding;
  void* memory = nullptr;
  if (size >= smallestMapped && alignment <= pageSize) {
    memory = mmap(nullptr, padded, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, padded, MADV_HUGEPAGE);
    hostMemory_.get_deleter().mappedSize = padded;
  } else {
    if (posix_memalign(&memory, std::max(alignment, leastAlignment), padded) != 0) {
      throw std::bad_alloc();
    }
    std::memset(memory, 0, padded);
  }
  host = static_cast<std::byte*>(memory);
  hostMemory_.reset(host);
  validOnHost_.add(whole());
  zeros_.add(whole());
}

BufferStorage::Reference BufferStorage::create(std::size_t size, std::size_t elementSize,
                                               std::size_t alignment) {
  return Reference(new BufferStorage(size, elementSize, alignment));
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
  fetch(part, profile);
  if (access == Access::Read) return;
  zeros_.remove(part);
  for (const auto& copy : copies_) copy->valid.remove(part);
}

const DeviceMemory& BufferStorage::useOnDevice(Context& context, bool needsContents,
                                               const char* name, Profile& profile) {
  const std::lock_guard lock(mutex_);
  hostOwns.store(false, std::memory_order_relaxed);
  Copy& copy = copyOn(context, name);
  if (!needsContents || copy.valid.contains(whole())) return copy.memory;
  if (!needsZeros_ && zeros_.contains(whole())) return copy.memory;

  Transfers transfers(context, profile);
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
  transfers.finish();
  copy.valid.add(whole());
  return copy.memory;
}

void BufferStorage::markWritten(const Context& context) {
  const std::lock_guard lock(mutex_);
  invalidateAllBut(&context);
}

bool BufferStorage::undoWrite(const Context& context) {
  const std::lock_guard lock(mutex_);
  IntervalSet elsewhere = validOnHost_;
  Copy* spoilt = nullptr;
  for (const auto& copy : copies_) {
    if (copy->context == &context) {
      spoilt = copy.get();
    } else {
      for (const Interval part : copy->valid.present(whole())) elsewhere.add(part);
    }
  }
  if (spoilt == nullptr) return true;
  if (spoilt->memory.isHostMemory() || !elsewhere.contains(whole())) {
    invalidateAllBut(&context);
    return false;
  }
  spoilt->valid.clear();
  return true;
}

void BufferStorage::fill(std::span<const std::byte> element) {
  const std::lock_guard lock(mutex_);
  const auto inUse =
      std::ranges::find_if(copies_, [](const auto& copy) { return !copy->valid.empty(); });
  if (inUse == copies_.end() || isDriverInherited()) {
    repeat({host, size_}, element);
    return invalidateAllBut(nullptr);
  }
  Copy& copy = **inUse;
  // The element may lie in this very buffer.
  const std::vector<std::byte> pattern(element.begin(), element.end());
  Profile unused;
  Transfers transfers(*copy.context, unused);
  invalidateAllBut(copy.context);
  transfers.fill(copy.memory, whole(), pattern);
  transfers.finish();
}

BufferStorage::Reference BufferStorage::clone(Profile& profile) {
  Reference twin = create(size_, elementSize_, alignment_);
  const std::lock_guard lock(mutex_);
  const auto onDevice = std::ranges::find_if(copies_, [this](const auto& copy) {
    return copy->valid.contains(whole()) ||
           (!copy->valid.empty() && !validOnHost_.contains(whole()));
  });
  if (onDevice == copies_.end() || isDriverInherited()) {
    fetch(whole(), profile);
    for (const Interval part : zeros_.missing(whole())) {
      std::memcpy(twin->host + part.begin, host + part.begin, part.size());
    }
    twin->zeros_ = zeros_;
    return twin;
  }

  const Copy& source = **onDevice;
  Copy& target = twin->copyOn(*source.context, bufferName);
  twin->zeros_.clear();
  for (const Interval part : source.valid.missing(whole())) {
    fetch(part, profile);
    std::memcpy(twin->host + part.begin, host + part.begin, part.size());
  }
  Transfers transfers(*source.context, profile);
  for (const Interval part : source.valid.present(whole())) {
    transfers.copy(source.memory, target.memory, part);
    twin->validOnHost_.remove(part);
    target.valid.add(part);
  }
  transfers.finish();
  return twin;
}

BufferStorage::Copy& BufferStorage::copyOn(Context& context, const char* name) {
  for (const auto& copy : copies_) {
    if (copy->context == &context) return *copy;
  }
  MemoryPool& pool = context.pool();
  DeviceMemory memory = context.device().sharesHostMemory
                            ? pool.wrap(host, size_ + devicePadding, name)
                            : pool.allocate(size_, name);
  return *copies_.emplace_back(new Copy{&context, std::move(memory), {}});
}

void BufferStorage::fetch(Interval part, Profile& profile) {
  for (const auto& copy : copies_) {
    if (validOnHost_.contains(part)) return;
    Transfers transfers(*copy->context, profile);
    for (const Interval stale : validOnHost_.missing(part)) {
      for (const Interval found : copy->valid.present(stale)) {
        transfers.downloadAndWait(copy->memory, {host + found.begin, found.begin, found.size()},
                                  bufferName);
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
