// What one attempt at a launch does with the managed heap. Arrays in large blocks are *lent* to the
// device, in two steps: their pages are sent before the launch, and made absent once it is queued.
// All other host memory that the launch uses is pinned, and copied as it is without that heap.
#pragma once

#include "heap/heap_pager.hpp"
#include "plan/layout.hpp"

#include <map>

namespace kiln::detail {

class HeapLoan {
public:
  /// Whether launches on this device can leave heap blocks there.
  static bool isPossibleOn(const DeviceInfo& device) noexcept;

  /// Signal handlers, and the host's writes to a lent block, wait for the launch. One with more
  /// passes may be waiting for them to cancel it, and copying costs it little.
  static constexpr int mostPasses = 4096;

  HeapLoan(Context& context, const Layout& layout) : context_(context), given_(layout) {}
  HeapLoan(const HeapLoan&) = delete;
  HeapLoan& operator=(const HeapLoan&) = delete;
  ~HeapLoan();

  /// The first step. Without `mayLend` it only pins.
  void begin(bool mayLend, Profile& profile);
  /// The given layout, with a `Buffer` in place of each array that is lent.
  [[nodiscard]] const Layout& layout() const noexcept { return lent_ ? *lent_ : given_; }
  /// Whether the launch must not be held: `commit` has commands to follow it, or it is the first to
  /// use some device memory, and so may have to make room.
  [[nodiscard]] bool needsLaunchSent() const noexcept { return needsLaunchSent_; }
  /// Throws `DeviceError` if what `begin` queued is known to be lost.
  void checkSent() const;

  /// The second step, for a launch that has been queued or has run.
  void commit(Profile& profile);
  /// For one that has failed after it began.
  void spoil(const std::string& cause) noexcept;
  /// For one that found the device full: evicts another block, and says whether there was any.
  bool tryMakeRoom();

private:
  /// One segment of one of the layout's blocks. Its intervals are of host addresses.
  struct Use {
    std::size_t index; ///< Of the block.
    Piece segment;
    /// From the first byte that the launch may write to the last.
    Interval results;
    HeapBlock* home;
    Mirror* mirror = nullptr;
    bool isOnlyLoan = false;
    /// Its bytes, but for those that share a page with fetched memory. Those are copied both ways.
    Interval inner{0, 0};
    Interval writtenPages{0, 0};
  };

  [[nodiscard]] bool tryAddUses(std::size_t index);
  void pin(const Block& block);
  /// Gives the index of a block that cannot be lent, if there is one.
  std::optional<std::size_t> claimAll(HeapPager& pager);
  void lend(HeapPager& pager, Use& use, Profile& profile);
  void sendPages(Use& use, Profile& profile);
  void end() noexcept;

  Context& context_;
  const Layout& given_;
  std::optional<Layout> lent_;
  HostPins pins_;
  QuickVector<Use> uses_;
  /// By block. A kernel's array starts its device buffer, so one that does not start a heap block,
  /// or has rows in several, is copied to one of these and back, on the device.
  std::map<std::size_t, DeviceArray> views_;
  bool isOpen_ = false;
  bool needsLaunchSent_ = false;
  /// Its mirrors' `lastUse`.
  std::uint64_t use_ = UINT64_MAX;
  std::size_t losses_ = 0;
};

} // namespace kiln::detail
