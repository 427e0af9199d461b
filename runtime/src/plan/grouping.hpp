// The first step of a layout: which regions go to the device, and which of them share a block.
#pragma once

#include "plan/footprint.hpp"

#include <vector>

namespace kiln::detail {

enum class Sharing : std::uint8_t {
  WhenOverlapping, ///< Regions that overlap share a block.
  Never,
  NeverAndNarrowed, ///< Nor is more of a region placed than its window.
};

struct RegionPlan {
  bool isPlaced = false; ///< Has an address on the device.
  bool isRead = false;
  bool isArgument = false;
  /// The first of the regions that share its block.
  std::size_t leader = 0;
  std::uintptr_t reach = 0; ///< The furthest end among its ranges.
  /// The addresses that it may write lie in this.
  Interval written{0, 0};

  // These two are left to `Packing`.
  std::uint32_t block = 0;
  std::size_t offset = 0;
};

struct HostRange {
  std::byte* begin;
  std::size_t size;
  std::size_t region;
  std::uintptr_t origin;  ///< Where the offsets of its region's window count from.
  std::size_t lead = 0;   ///< The bytes of its extent that come before it.
  std::size_t offset = 0; ///< In its block; left to `Packing`.

  [[nodiscard]] Interval onHost() const noexcept {
    return {addressOf(begin), addressOf(begin) + size};
  }
  /// The part that lies in a stretch of the window, which may be empty.
  [[nodiscard]] Interval partIn(Stretch stretch) const;
};

struct Grouping {
  QuickVector<RegionPlan> regions;
  /// Every range of host memory that is placed and not empty, by address.
  QuickVector<HostRange> ranges;
  /// Whether something written can be reached in two ways.
  bool hasAliasing = false;
  /// Whether one of those ways is an argument's value.
  bool writesAValue = false;
};

/// Whether a block may hold just the window of a region that has one.
bool canBeNarrowed(const Footprint& footprint, std::size_t region);

/// Whether the device's copy of the region holds addresses in place of pointers.
bool hasPatches(const Footprint& footprint, const Variant& variant, std::size_t region);

Grouping groupRegions(const Footprint& footprint, const Variant& variant, Sharing sharing);

} // namespace kiln::detail
