#include "plan/grouping.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

class Grouper : Grouping {
public:
  Grouper(const Footprint& footprint, const Variant& variant)
      : footprint_(footprint), variant_(variant) {}

  Grouping group(Sharing sharing) && {
    regions.resize(footprint_.regionCount());
    markPlacedRegions();
    groupHandles();
    groupHostRanges(sharing);
    for (RegionPlan& plan : regions) plan.leader = rootOf(plan.leader);
    writesAValue = findIfValueIsWritten();
    hasAliasing |= writesAValue;
    return std::move(static_cast<Grouping&>(*this));
  }

private:
  [[nodiscard]] bool isWritten(std::size_t region) const { return variant_.uses[region].written; }

  /// Its extent may take in other data, which its patches would spoil. No kernel changes a pointer
  /// that it follows, so the table can have a copy of its own.
  [[nodiscard]] bool isTableOfPointers(std::size_t index) const {
    const Region& table = footprint_.region(index);
    return isRawArray(table) && table.elementSize == sizeof(void*) && !isWritten(index) &&
           hasPatches(footprint_, variant_, index);
  }

  [[nodiscard]] std::size_t rootOf(std::size_t region) const {
    while (regions[region].leader != region) region = regions[region].leader;
    return region;
  }

  void join(std::size_t a, std::size_t b) {
    const std::size_t first = rootOf(a);
    const std::size_t second = rootOf(b);
    regions[std::max(first, second)].leader = std::min(first, second);
  }

  void markPlacedRegions() {
    for (std::size_t index = 0; index < regions.size(); ++index) {
      const Use& use = variant_.uses[index];
      regions[index].leader = index;
      regions[index].isRead = use.read;
      regions[index].isPlaced = use.read || use.written || use.patched;
      if (const std::int32_t parent = footprint_.region(index).parent; use.patched && parent >= 0) {
        regions[parent].isRead = regions[parent].isPlaced = true;
      }
    }
    for (const Argument& argument : variant_.arguments) {
      const bool isMemory = argument.kind == ArgumentKind::Memory;
      if (!isMemory && argument.kind != ArgumentKind::Address &&
          argument.kind != ArgumentKind::Start)
        continue;
      regions[argument.index].isPlaced = true;
      regions[argument.index].isArgument |= isMemory;
    }
  }

  /// Joins the regions that are one `Buffer`, or one `Local`.
  void groupHandles() {
    for (std::size_t index = 0; index < regions.size(); ++index) {
      const Region& region = footprint_.region(index);
      if (!regions[index].isPlaced || isHostMemory(region)) continue;
      const std::byte* handle = footprint_.extent(index).begin;
      for (std::size_t other = 0; handle != nullptr && other < index; ++other) {
        if (!regions[other].isPlaced || footprint_.region(other).source != region.source ||
            footprint_.extent(other).begin != handle) {
          continue;
        }
        join(index, other);
        hasAliasing |= region.source == Source::Local || isWritten(index) || isWritten(other);
      }
    }
  }

  HostRange rangeOf(std::size_t region, const Extent& extent, Sharing sharing) {
    HostRange range{extent.begin, extent.size, region, footprint_.originOf(region, extent)};
    const Window* window = footprint_.window(region);
    Interval written{0, isWritten(region) ? SIZE_MAX : 0};
    if (window != nullptr && sharing == Sharing::NeverAndNarrowed &&
        canBeNarrowed(footprint_, region)) {
      const Interval used = range.partIn(window->used);
      written = range.partIn(window->written);
      range.size = used.empty() ? 0 : used.size();
      range.lead = used.empty() ? 0 : used.begin - addressOf(extent.begin);
      range.begin += range.lead;
    }
    regions[region].written = written;
    return range;
  }

  /// Joins the regions whose host memory overlaps, in one sweep by address.
  void groupHostRanges(Sharing sharing) {
    for (std::size_t index = 0; index < regions.size(); ++index) {
      if (!regions[index].isPlaced || !isHostMemory(footprint_.region(index))) continue;
      ranges.reserve(footprint_.extentCount());
      for (const Extent& extent : footprint_.extents(index)) {
        if (const HostRange range = rangeOf(index, extent, sharing); range.size != 0)
          ranges.push_back(range);
      }
    }
    if (!std::ranges::is_sorted(ranges, {}, &HostRange::begin)) {
      std::ranges::sort(ranges, {}, &HostRange::begin);
    }

    std::uintptr_t reach = 0;
    for (const HostRange& range : ranges) {
      const std::uintptr_t begin = addressOf(range.begin);
      for (std::size_t other = 0; begin < reach && other < regions.size(); ++other) {
        if (other == range.region || regions[other].reach <= begin || isTableOfPointers(other) ||
            isTableOfPointers(range.region))
          continue;
        if (sharing == Sharing::WhenOverlapping) join(range.region, other);
        const Interval shared{begin, std::min(begin + range.size, regions[other].reach)};
        hasAliasing |= !shared.clippedTo(regions[range.region].written).empty() ||
                       !shared.clippedTo(regions[other].written).empty();
      }
      RegionPlan& plan = regions[range.region];
      plan.reach = std::max(plan.reach, begin + range.size);
      reach = std::max(reach, plan.reach);
    }
  }

  /// The translator knows which bytes of a region the kernel writes through that region itself.
  [[nodiscard]] bool findIfValueIsWritten() const {
    for (const Argument& argument : variant_.arguments) {
      if (argument.kind != ArgumentKind::Value) continue;
      const std::uintptr_t begin =
          addressOf(footprint_.extent(argument.index).begin) + argument.offset;
      for (const HostRange& range : ranges) {
        if (addressOf(range.begin) >= begin + argument.size) break;
        const Interval value{begin, begin + argument.size};
        if (range.region != argument.index && addressOf(range.begin) + range.size > begin &&
            !value.clippedTo(regions[range.region].written).empty()) {
          return true;
        }
      }
    }
    return false;
  }

  const Footprint& footprint_;
  const Variant& variant_;
};

} // namespace

Interval HostRange::partIn(Stretch stretch) const {
  const auto start = std::int64_t(addressOf(begin) - origin);
  const auto addressAt = [&](std::int64_t offset) {
    return origin + std::uintptr_t(std::clamp(offset, start, start + std::int64_t(size)));
  };
  return {addressAt(stretch.begin), addressAt(stretch.end)};
}

bool canBeNarrowed(const Footprint& footprint, std::size_t region) {
  const KernelDescriptor& descriptor = footprint.descriptor();
  const Region& own = footprint.region(region);
  if (own.isFamily ||
      std::ranges::count(descriptor.regions, std::int32_t(region), &Region::parent) != 0)
    return false;
  // Two references to one container must still have one address.
  return isRawArray(own) ||
         std::ranges::count(descriptor.plain.arguments, ArgumentKind::Address, &Argument::kind) < 2;
}

bool hasPatches(const Footprint& footprint, const Variant& variant, std::size_t region) {
  for (std::size_t child = region + 1; child < footprint.regionCount(); ++child) {
    if (footprint.region(child).parent == std::int32_t(region) && variant.uses[child].patched)
      return true;
  }
  return false;
}

Grouping groupRegions(const Footprint& footprint, const Variant& variant, Sharing sharing) {
  return Grouper(footprint, variant).group(sharing);
}

} // namespace kiln::detail
