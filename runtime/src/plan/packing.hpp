// The second step of a layout: a block for each group of regions, and their places in it.
#pragma once

#include "plan/grouping.hpp"
#include "plan/layout.hpp"

namespace kiln::detail {

class Packing {
public:
  Packing(const Footprint& footprint, const Variant& variant, Sharing sharing);

  [[nodiscard]] bool hasAliasing() const { return grouping_.hasAliasing; }
  [[nodiscard]] bool writesAValue() const { return grouping_.writesAValue; }
  /// Whether no other region is in its block.
  [[nodiscard]] bool isAlone(std::size_t region) const;
  /// Whether each region that is not a family starts at its buffer's first byte.
  [[nodiscard]] bool regionsStartBuffers() const { return regionsStartBuffers_; }

  /// Null unless the region has one that holds for this layout.
  [[nodiscard]] const Window* windowOf(std::size_t region) const {
    if (footprint_.areBlocksSettled()) return nullptr;
    return isNarrowed_ || isRawArray(footprint_.region(region)) ? footprint_.window(region)
                                                                : nullptr;
  }

  [[nodiscard]] const Footprint& footprint() const { return footprint_; }
  [[nodiscard]] std::span<const HostRange> ranges() const { return grouping_.ranges; }
  /// Only for a region that is placed.
  [[nodiscard]] const RegionPlan& planOf(std::size_t region) const {
    return grouping_.regions[region];
  }
  /// What device code sees for a pointer to the region's start; for a family, to its buffer's.
  [[nodiscard]] std::uint64_t deviceAddressOf(std::size_t region) const;

  /// It has blocks, with their segments, and group memory. The rest is for later steps to add.
  Layout& layout() { return layout_; }

private:
  void makeBlocks();
  std::uint32_t addBlock(std::size_t region);
  void packHostRanges();
  void dropLonePadding();
  void packGroupMemory();

  const Footprint& footprint_;
  Grouping grouping_;
  bool isPlain_;
  bool isNarrowed_;
  bool regionsStartBuffers_ = true;
  Layout layout_;
};

} // namespace kiln::detail
