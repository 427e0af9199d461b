// The memory that a kernel object reaches at the moment of a launch.
#pragma once

#include "plan/windows.hpp"
#include "support/interval_set.hpp"

#include <kiln/detail/descriptor.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace kiln::detail {

inline std::uintptr_t addressOf(const void* pointer) noexcept {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

/// Reads a `T` from memory of any type and alignment.
template <class T>
T loadAt(const std::byte* place) noexcept {
  T value;
  std::memcpy(static_cast<void*>(&value), place, sizeof(T));
  return value;
}

inline bool isHostMemory(const Region& region) noexcept {
  return region.source != Source::Buffer && region.source != Source::Local;
}

/// False for a string that has characters where its pointer would be.
inline bool holdsPointer(const Region& region, const std::byte* holder) noexcept {
  return region.source != Source::LongString ||
         (loadAt<std::uint8_t>(holder + region.extentOffset - longStringFlagDistance) & 1U) != 0;
}

/// One range of a region. For a `Buffer` or a `Local`, `begin` is its handle.
struct Extent {
  std::byte* begin = nullptr;
  std::size_t size = 0; ///< In bytes.
  /// Where the region's offsets into its parent count from. Null for a region with no parent.
  const std::byte* holder = nullptr;

  [[nodiscard]] Interval interval() const noexcept {
    return {addressOf(begin), addressOf(begin) + size};
  }
};

class Footprint {
public:
  /// Before a launch, a member may still be uninitialised, or point to what is gone. Then families
  /// are left empty, and a pointer to an object that cannot be read counts as null.
  enum class Members : std::uint8_t { Valid, MayBeUnset };

  /// Follows every region's path from the kernel object. Raw arrays are left empty, unless open.
  Footprint(const KernelDescriptor& descriptor, void* object, Members members = Members::Valid);
  enum class Purpose : std::uint8_t {
    InPlace, ///< Nothing is copied back, so the windows need no exact writes.
    Copying,
    /// A raw array in a large block of the managed heap extends over all of it, and so starts where
    /// the block's copy on a device does.
    Lending,
  };
  /// For a launch, which gives them their extents.
  Footprint(const KernelDescriptor& descriptor, void* object, const Range& range, int passes,
            Purpose purpose);

  [[nodiscard]] const KernelDescriptor& descriptor() const noexcept { return descriptor_; }
  [[nodiscard]] std::size_t regionCount() const noexcept { return descriptor_.regions.size(); }
  [[nodiscard]] const Region& region(std::size_t index) const { return descriptor_.regions[index]; }

  [[nodiscard]] std::size_t extentCount() const noexcept { return extents_.size(); }
  [[nodiscard]] std::span<const Extent> extents(std::size_t region) const {
    return {extents_.data() + starts_[region], extents_.data() + starts_[region + 1]};
  }
  /// The range of a region that is not a family. It is null and empty behind a null pointer.
  [[nodiscard]] Extent extent(std::size_t region) const {
    return extents(region).empty() ? Extent{} : extents(region).front();
  }

  /// What the kernel's C++ may do to a region, whichever variant runs.
  [[nodiscard]] bool mayWrite(std::size_t region) const;
  [[nodiscard]] bool mayAccess(std::size_t region) const;

  /// The value of an `ArgumentKind::Distance`.
  [[nodiscard]] std::int64_t distanceTo(const Argument& argument) const;
  /// That of an `ArgumentKind::Length`, for a region that is not a family.
  [[nodiscard]] std::size_t lengthOf(std::size_t index) const {
    return extent(index).size / region(index).elementSize;
  }
  /// Whether the way to the region has a raw pointer in it, which may dangle. Its own does not
  /// count.
  [[nodiscard]] bool isBehindRawPointer(std::size_t region) const;
  /// Where the offsets of the region's window count from.
  [[nodiscard]] std::uintptr_t originOf(std::size_t region, const Extent& extent) const;

  /// Those of the launch, found when they are first needed. Null if they cannot be known.
  [[nodiscard]] const Windows* windows() const;
  /// Null if there is none, or nothing has asked for `windows` yet.
  [[nodiscard]] const Window* window(std::size_t region) const {
    return windows_ && windows_->byRegion[region] ? &*windows_->byRegion[region] : nullptr;
  }
  /// Null for a footprint that is not a launch's.
  [[nodiscard]] const Range* range() const noexcept { return range_ ? &*range_ : nullptr; }
  [[nodiscard]] int passes() const noexcept { return passes_; }
  /// Each large array has a settled heap block to itself, so a layout can take them whole. Finding
  /// and following windows would cost more than the rest of the launch.
  [[nodiscard]] bool areBlocksSettled() const noexcept { return areBlocksSettled_; }
  [[nodiscard]] Purpose purpose() const noexcept { return purpose_; }
  [[nodiscard]] bool hasRawArrays() const noexcept { return hasRawArrays_; }
  /// A raw array that has no extent, because its window is far too wide, or it is open and not on
  /// the heap; or null. Only the host compiler's code can then run the launch.
  [[nodiscard]] const Region* unbounded() const noexcept { return unbounded_; }

private:
  void follow();
  void addChildren(std::size_t index, Extent parent);
  void addSlots(std::size_t index, const std::byte* holder, std::span<const Repeat> repeats);
  [[nodiscard]] bool findIfSettled() const;
  [[nodiscard]] WindowDetail detail() const noexcept {
    return purpose_ == Purpose::InPlace ? WindowDetail::Extents : WindowDetail::Writes;
  }
  void fitToHeapBlock(const Region& own, Extent& extent);
  void fitToWindow(std::size_t index, Extent& extent);

  const KernelDescriptor& descriptor_;
  void* object_;
  Members members_;
  QuickVector<Extent> extents_;
  QuickVector<std::size_t> starts_;
  std::optional<Range> range_;
  int passes_ = 0;
  Purpose purpose_ = Purpose::Copying;
  mutable std::shared_ptr<const Windows> windows_;
  bool hasRawArrays_ = false;
  bool areBlocksSettled_ = false;
  const Region* unbounded_ = nullptr;
};

} // namespace kiln::detail
