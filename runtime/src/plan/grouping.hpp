// The first step of a layout: which regions go to the device, and which of them share a block.
#pragma once

#include "plan/footprint.hpp"

#include <vector>

namespace kiln::detail {

/// Whether regions that overlap share a block.
enum class Sharing : std::uint8_t { WhenOverlapping, Never };

struct RegionPlan {
  bool isPlaced = false; ///< Has an address on the device.
  bool isRead = false;
  bool isArgument = false;
  /// The first of the regions that share its block.
  std::size_t leader = 0;
  std::uintptr_t reach = 0; ///< The furthest end among its ranges.

  // These two are left to `Packing`.
  std::uint32_t block = 0;
  std::size_t offset = 0;
};

struct HostRange {
  std::byte* begin;
  std::size_t size;
  std::size_t region;
  std::size_t offset = 0; ///< In its block; left to `Packing`.
};

struct Grouping {
  std::vector<RegionPlan> regions;
  /// Every range of host memory that is placed and not empty, by address.
  std::vector<HostRange> ranges;
  /// Whether something written can be reached in two ways.
  bool hasAliasing = false;
};

Grouping groupRegions(const Footprint& footprint, const Variant& variant, Sharing sharing);

} // namespace kiln::detail
