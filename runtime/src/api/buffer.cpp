#include <kiln/detail/buffer_handle.hpp>

#include "cpu/item_runner.hpp"
#include "launch/scheduler.hpp"
#include "memory/buffer_storage.hpp"
#include "memory/transfer_log.hpp"
#include "queue/batching.hpp"
#include "support/text.hpp"

namespace kiln::detail {

BufferHandle* createBuffer(std::int64_t count, std::size_t elementSize, std::size_t alignment) {
  if (count < 0) throw RangeError(concat("a Buffer cannot have a negative size: ", count));
  if (std::uint64_t(count) > addressOffsetMask / elementSize) {
    throw RangeError(concat("a Buffer of ", count, " elements is larger than any memory"));
  }
  if (count == 0) return nullptr;
  return BufferStorage::create(std::size_t(count) * elementSize, elementSize, alignment).release();
}

BufferHandle* createScratch(std::int64_t count, std::size_t elementSize, std::size_t alignment) {
  BufferHandle* buffer = createBuffer(count, elementSize, alignment);
  if (buffer != nullptr) BufferStorage::of(buffer).waiveZeros();
  return buffer;
}

BufferHandle* createResults(std::int64_t count, std::size_t elementSize, std::size_t alignment) {
  BufferHandle* buffer = createScratch(count, elementSize, alignment);
  if (buffer != nullptr) BufferStorage::of(buffer).markAwaited();
  return buffer;
}

BufferHandle* cloneBuffer(BufferHandle* buffer) {
  if (buffer == nullptr) return nullptr;
  Ticket ticket(Claims::ofBuffer(buffer, false));
  ticket.start();
  const OwnWork own;
  Profile moved;
  BufferStorage::Reference twin = BufferStorage::of(buffer).clone(moved);
  logTransfers("Buffer::clone", moved);
  return twin.release();
}

void retainBuffer(BufferHandle* buffer) noexcept {
  // NOLINTNEXTLINE(bugprone-unused-return-value): the caller's copy of the handle owns it
  if (buffer != nullptr) BufferStorage::of(buffer).share().release();
}

void releaseBuffer(BufferHandle* buffer) noexcept {
  if (buffer != nullptr) BufferStorage::Release{}(&BufferStorage::of(buffer));
}

void* accessBuffer(BufferHandle* buffer, std::int64_t first, std::int64_t count, Access access) {
  const std::size_t elementSize = buffer != nullptr ? BufferStorage::of(buffer).elementSize() : 1;
  const std::size_t bytes = buffer != nullptr ? BufferStorage::of(buffer).size() : 0;
  const auto size = static_cast<std::int64_t>(bytes / elementSize);
  if (first < 0 || count < 0 || count > size - first) {
    throw RangeError(
        concat(count, " elements from index ", first, " do not lie within a Buffer of ", size));
  }
  if (buffer == nullptr) return nullptr;

  const Interval part{std::size_t(first) * elementSize, std::size_t(first + count) * elementSize};
  if (!ItemRunner::isInsideKernel() || !buffer->hostOwns.load(std::memory_order_acquire)) {
    Ticket ticket(Claims::ofBuffer(buffer, access == Access::Write));
    ticket.start();
    const OwnWork own;
    Profile moved;
    BufferStorage& storage = BufferStorage::of(buffer);
    storage.useOnHost(part, access, moved);
    reportBatchLosses();
    logTransfers(access == Access::Read ? "Buffer::read"
                                        : "Buffer::write, operator[], data or begin on the host",
                 moved, settings().printsStatistics ? storage.lastWrittenAs() : "");
    if (access == Access::Write && count == size) {
      buffer->hostOwns.store(true, std::memory_order_release);
    }
  }
  return buffer->host + part.begin;
}

void fillBuffer(BufferHandle* buffer, const void* element) {
  if (buffer == nullptr) return;
  Ticket ticket(Claims::ofBuffer(buffer, true));
  ticket.start();
  const OwnWork own;
  BufferStorage& storage = BufferStorage::of(buffer);
  reportBatchLosses();
  const QueuedWork queued =
      storage.fill({static_cast<const std::byte*>(element), storage.elementSize()},
                   isBatching() ? Pace::Queue : Pace::Wait);
  if (queued.mark != 0) noteBatchUses(queued);
}

} // namespace kiln::detail
