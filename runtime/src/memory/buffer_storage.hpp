#pragma once

#include "memory/host_block.hpp"
#include "opencl/transfers.hpp"
#include "support/interval_set.hpp"

#include <kiln/detail/buffer_handle.hpp>

#include <memory>
#include <mutex>
#include <vector>

namespace kiln::detail {

/// What the copies of a `Buffer` share: host memory, perhaps memory on some devices, and which
/// bytes are up to date in each. Every byte is up to date in at least one place, or still zero.
///
/// A device's copy counts as up to date once the commands that make it so are queued. If they are
/// lost, the next use goes back to another copy, or else throws `LostWork`.
///
/// The scheduler keeps a writer apart from every other user; the lock here is for readers, who
/// also move data.
class BufferStorage : public BufferHandle {
public:
  struct Release {
    void operator()(BufferStorage* storage) const noexcept;
  };
  using Reference = std::unique_ptr<BufferStorage, Release>;

  /// All zeros.
  static Reference create(std::size_t size, std::size_t elementSize, std::size_t alignment);
  /// Just device memory, for an owner that keeps track of its contents, and of their loss. Its
  /// `host` is null.
  static Reference createUntracked(Context& context, std::size_t size, const char* name);
  [[nodiscard]] const DeviceMemory& untrackedMemory() const noexcept { return untracked_; }
  static BufferStorage& of(BufferHandle* handle) noexcept {
    return *static_cast<BufferStorage*>(handle);
  }
  Reference share() noexcept;
  /// Whether the caller's reference is the only one, so that nobody can read the contents again.
  [[nodiscard]] bool isAbandoned() const noexcept { return references_ == 1 && !isExposed(); }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t elementSize() const noexcept { return elementSize_; }

  /// Nobody will read a byte before writing it, so a device need not be given the first zeros.
  void waiveZeros() noexcept { needsZeros_ = false; }

  /// The host will read all of it next. So a device writes it to the host's memory, and a launch
  /// that is waited for fetches it in that wait.
  void markAwaited() noexcept { isAwaited_ = true; }
  [[nodiscard]] bool isAwaited() const noexcept { return isAwaited_; }
  /// After `markWritten`: such a launch has filled the host's memory too.
  void markFetched();

  /// For a new buffer: this memory holds its contents.
  void adopt(Context& context, DeviceMemory memory);
  [[nodiscard]] bool isAdopted() const noexcept { return isAdopted_; }
  /// Count the `opencl::Loan`s.
  void beginLoan() noexcept { ++loans_; }
  void endLoan() noexcept { --loans_; }
  /// Whether the application holds a device's memory, and so may look there for a kernel's results.
  [[nodiscard]] bool isExposed() const noexcept { return isAdopted_ || loans_ != 0; }

  /// Brings `part` up to date on the host. A write leaves it out of date everywhere else.
  void useOnHost(Interval part, Access access, Profile& profile);
  /// The device's memory, wholly up to date unless it is about to be overwritten.
  const DeviceMemory& useOnDevice(Context& context, bool needsContents, const char* name,
                                  Profile& profile, Pace pace = Pace::Wait);
  /// A kernel wrote the device's memory, which is now the only copy that counts. `name` is what
  /// the kernel calls it.
  void markWritten(const Context& context, const char* name);
  /// Kept only for `KILN_STATS`; may be empty.
  [[nodiscard]] std::string lastWrittenAs();
  /// `mark` is now the last queued work that uses the device's memory.
  void noteQueued(const Context& context, Backlog::Mark mark);
  /// A kernel may have spoilt the device's memory. Goes back to the contents before it, and
  /// returns true, if they are still to be had elsewhere.
  bool undoWrite(const Context& context);

  QueuedWork fill(std::span<const std::byte> element, Pace pace);
  Reference clone(Profile& profile);

private:
  struct Copy {
    Context* context;
    DeviceMemory memory;
    IntervalSet valid;
    Backlog::Mark lastQueued = 0;
  };

  BufferStorage(std::size_t size, std::size_t elementSize, std::size_t alignment);
  BufferStorage(DeviceMemory memory, std::size_t size)
      : size_(size), untracked_(std::move(memory)) {}
  ~BufferStorage() { settleSharers(nullptr); }

  [[nodiscard]] Interval whole() const noexcept { return {0, size_}; }
  Copy& copyOn(Context& context, const char* name);
  [[nodiscard]] Copy* findCopy(const Context& context) const;
  void fetch(Interval part, Profile& profile);
  bool tryDrop(Copy& spoilt);
  void checkQueuedWork();
  void settleSharers(const Context* context) noexcept;
  void invalidateAllBut(const Context* context);

  std::atomic<std::size_t> references_{1};
  std::size_t size_;
  std::size_t elementSize_ = 1;
  std::size_t alignment_ = 1;
  bool isAdopted_ = false;
  bool isAwaited_ = false;
  std::atomic<int> loans_{0};
  HostBlock hostMemory_;
  DeviceMemory untracked_;

  std::mutex mutex_;
  IntervalSet validOnHost_;
  /// Never written, so a device can make its own.
  IntervalSet zeros_;
  bool needsZeros_ = true;
  std::string lastWrittenAs_;
  /// After the host memory, which they may be windows on.
  std::vector<std::unique_ptr<Copy>> copies_;
};

} // namespace kiln::detail
