// A *mirror* is a large heap block's copy on a device, and the state of each of the block's pages:
//
//   protection   on the device   meaning
//   writable     no              Newer on the host.
//   read-only    yes             The same in both.
//   absent       yes, written    Newer on the device.
//   absent       either          Zeros, or never written since `malloc`. Nothing has to move.
//
// All of it needs the pager's lock. Intervals are of host addresses, and of whole pages.
#pragma once

#include "heap/pages.hpp"
#include "heap/read_ahead.hpp"
#include "memory/buffer_storage.hpp"

#include <set>

namespace kiln::detail {

/// Device memory that launches take for a `Buffer`'s. Its contents are its owner's to keep track
/// of.
class DeviceArray {
public:
  DeviceArray(Context& context, std::size_t size, const char* name);

  [[nodiscard]] Context& context() const noexcept { return *context_; }
  [[nodiscard]] BufferStorage& storage() const noexcept { return *storage_; }
  [[nodiscard]] const DeviceMemory& memory() const noexcept { return storage_->untrackedMemory(); }
  /// Call this before any command of one's own on it: a held launch must keep its place.
  void releaseUsers() const noexcept;

private:
  Context* context_;
  BufferStorage::Reference storage_;
};

class Mirror {
public:
  explicit Mirror(HeapBlock& block);
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  /// Leaves the pages writable, without fetching any.
  ~Mirror();

  /// Null if it has no device memory. That starts with the block's first byte.
  [[nodiscard]] const DeviceArray* array() const noexcept { return array_ ? &*array_ : nullptr; }
  [[nodiscard]] bool isOn(const Context& context) const noexcept {
    return array_ && &array_->context() == &context;
  }
  static std::size_t deviceSizeOf(const HeapBlock& block) noexcept {
    return block.pages().end - block.begin;
  }
  /// If protection changes so often along the block that it uses up the system's mappings: the
  /// pages that a launch should treat as written, to join them. Otherwise it is empty.
  [[nodiscard]] Interval fragmentedPart() const;
  /// Kept only for `KILN_STATS`.
  [[nodiscard]] const std::string& lastWrittenAs() const noexcept { return lastWrittenAs_; }

  /// It must not be on a device.
  void attach(Context& context, const char* name);
  /// Fetches everything, and gives up the device memory.
  void evict(Profile& moved) noexcept;
  /// Gives up the device memory and the contents, and makes every page absent.
  void discard() noexcept;

  /// Queues what brings these pages up to date on the device, and protects them from host writes.
  void send(Interval pages, const char* name, Profile& profile);
  /// A kernel that writes these pages has been queued.
  void markWritten(Interval pages, const char* name) noexcept;
  /// The device's copy of these pages is no longer to be trusted. That ends the process if it was
  /// the only one.
  void spoil(Interval pages, const std::string& cause) noexcept;
  /// Does that to all pages if the device has lost any queued work.
  void checkLosses() noexcept;
  /// Call this for each launch, once it has sent its pages.
  void endRound();

  /// These bytes must stay writable, with no fault, until a launch uses some of them.
  void addFetched(Interval bytes);
  /// For a launch that uses these bytes: gives them without any page that they share with fetched
  /// ones. Only their first and last page can be such.
  [[nodiscard]] Interval withoutFetchedPages(Interval bytes) const;
  [[nodiscard]] bool hasFetched() const noexcept { return !fetched_.empty(); }
  void dropFetched(Interval bytes);
  /// For bytes of such a page, which is never protected. The second waits.
  void sendBytes(Interval bytes, const char* name, Profile& profile);
  void fetchBytes(Interval bytes, const char* name, Profile& profile);

  /// How much `bringHome` adds to the pages. The last may leave some to `tryFetchExpected`.
  enum class Reach : std::uint8_t { Exact, Ahead, AheadAndLater };
  /// Makes at least these pages allow the access, and publishes that in `HeapBlock::home`.
  void bringHome(Interval pages, PageAccess access, Reach reach, Profile& moved) noexcept;
  [[nodiscard]] bool isExpected() const noexcept { return !expected_.empty(); }
  /// Fetches some of what the host is about to read, and says whether there was any.
  bool tryFetchExpected(Profile& moved) noexcept;
  /// Makes the longest protected run among these pages zeros, and gives it.
  Interval zero(Interval pages) noexcept;

  /// The launches between their `send` and their `markWritten`. Host writes must wait for them.
  int loans = 0;
  /// Orders the mirrors by their last launch.
  std::uint64_t lastUse = 0;

private:
  void setProtection(Interval pages, Protection protection) noexcept;
  void unsettle() noexcept;
  void makeAbsent(Interval pages) noexcept;
  void makeReadable(Interval pages, Profile& moved) noexcept;
  void makeWritable(Interval pages) noexcept;
  void download(Interval pages, Profile& moved) noexcept;
  /// The bytes of these pages that the device has room for.
  [[nodiscard]] Piece pieceOf(Interval pages) const noexcept;
  /// The pages that are not writable.
  [[nodiscard]] IntervalSet guarded() const;

  HeapBlock& block_;
  Interval pages_;
  std::optional<DeviceArray> array_;
  /// The backlog's count when the device's copy was last known to be good.
  std::size_t losses_ = 0;

  IntervalSet absent_;
  IntervalSet onDevice_;
  /// Both are absent, and no page is in both.
  IntervalSet written_;
  IntervalSet zeros_;
  /// To be fetched while the host reads, until the next launch.
  IntervalSet expected_;
  /// Each call's bytes, as their beginning and end.
  std::set<std::pair<std::uintptr_t, std::uintptr_t>> fetched_;

  /// The launches since the host last needed a page, and how many make the block settled. That
  /// grows each time it proves too few.
  std::size_t quietLaunches_ = 0;
  std::size_t patience_ = 2;
  /// How many of those launches had pages to send.
  int sends_ = 0;
  /// The host writes the first element before any launch, as `std::vector`'s constructor does.
  bool startsOnHost_ = false;

  /// By `PageAccess`. A page that is made writable has to be sent again.
  std::array<ReadAhead, 2> readAheads_{ReadAhead(4 * heapPage), ReadAhead(heapPage)};
  /// At most this much host memory is behind the pages.
  std::size_t hostBytes_;
  std::string lastWrittenAs_;
};

} // namespace kiln::detail
