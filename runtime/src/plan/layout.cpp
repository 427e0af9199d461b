#include "plan/layout.hpp"

#include "plan/coverage.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

#include <kiln/error.hpp>

#include <algorithm>
#include <cstring>

namespace kiln::detail {

namespace {

constexpr std::size_t leastLocalAlignment = 16;

/// Whether regions that overlap share a block.
enum class Sharing : std::uint8_t { WhenOverlapping, Never };

/// Finds where host addresses lie in a block. It is quickest when they come in order.
class OffsetFinder {
public:
  explicit OffsetFinder(const Block& block) : segments_(block.segments) {}

  /// 0 for an address outside the block, which only an empty range can have.
  std::size_t find(const std::byte* host) {
    const std::uintptr_t address = addressOf(host);
    if (segments_.empty() || address < startOf(segments_.front())) return 0;
    if (isLastFrom(index_ + 1, address)) {
      ++index_;
    } else if (!isLastFrom(index_, address)) {
      index_ = std::size_t(std::ranges::upper_bound(segments_, address, {}, startOf) -
                           segments_.begin()) -
               1;
    }
    const Piece& segment = segments_[index_];
    const std::size_t skipped = address - startOf(segment);
    return skipped <= segment.size ? segment.offset + skipped : 0;
  }

private:
  static std::uintptr_t startOf(const Piece& piece) { return addressOf(piece.host); }

  /// Whether this is the last segment to start at or before `address`.
  [[nodiscard]] bool isLastFrom(std::size_t index, std::uintptr_t address) const {
    return index < segments_.size() && startOf(segments_[index]) <= address &&
           (index + 1 == segments_.size() || startOf(segments_[index + 1]) > address);
  }

  std::span<const Piece> segments_;
  std::size_t index_ = 0;
};

/// Lays a footprint out for one variant.
class Planner {
public:
  Planner(const Footprint& footprint, const Variant& variant, Sharing sharing)
      : footprint_(footprint), variant_(variant), sharing_(sharing),
        isPlain_(&variant == &footprint.descriptor().plain), regions_(footprint.regionCount()) {
    layout_.variant = &variant;
    markPlacedRegions();
    groupHandles();
    groupHostRanges();
    makeBlocks();
    packHostRanges();
    assignAddresses();
  }

  /// Whether something written can be reached in two ways.
  [[nodiscard]] bool hasAliasing() const { return hasAliasing_ || writesAValue(); }
  [[nodiscard]] bool regionsStartBuffers() const { return regionsStartBuffers_; }

  Layout finish(const Range& range) && {
    addPatches();
    addResults();
    addArguments(range);
    markOverwritten(range);
    return std::move(layout_);
  }

private:
  struct RegionPlan {
    bool isPlaced = false; ///< Has an address on the device.
    bool isRead = false;
    bool isArgument = false;
    std::size_t leader = 0; ///< A union-find link; regions with one root share a block.
    std::uint32_t block = Layout::noBlock;
    std::uintptr_t reach = 0; ///< The furthest end among the ranges swept so far.
    std::uint64_t address = 0;
  };

  struct HostRange {
    std::byte* begin;
    std::size_t size;
    std::size_t region;
    std::size_t offset = 0;
  };

  [[nodiscard]] bool isWritten(std::size_t region) const { return variant_.uses[region].written; }

  std::size_t rootOf(std::size_t region) {
    while (regions_[region].leader != region) region = regions_[region].leader;
    return region;
  }

  void join(std::size_t a, std::size_t b) {
    const std::size_t first = rootOf(a);
    const std::size_t second = rootOf(b);
    regions_[std::max(first, second)].leader = std::min(first, second);
  }

  void markPlacedRegions() {
    for (std::size_t index = 0; index < regions_.size(); ++index) {
      const Use& use = variant_.uses[index];
      regions_[index].leader = index;
      regions_[index].isRead = use.read;
      regions_[index].isPlaced = use.read || use.written || use.patched;
      if (const std::int32_t parent = footprint_.region(index).parent; use.patched && parent >= 0) {
        regions_[parent].isRead = regions_[parent].isPlaced = true;
      }
    }
    for (const Argument& argument : variant_.arguments) {
      const bool isMemory = argument.kind == ArgumentKind::Memory;
      if (!isMemory && argument.kind != ArgumentKind::Address) continue;
      regions_[argument.index].isPlaced = true;
      regions_[argument.index].isArgument |= isMemory;
    }
  }

  /// Joins the regions that are one `Buffer`, or one `Local`.
  void groupHandles() {
    for (std::size_t index = 0; index < regions_.size(); ++index) {
      const Region& region = footprint_.region(index);
      if (!regions_[index].isPlaced || isHostMemory(region)) continue;
      const std::byte* handle = footprint_.extent(index).begin;
      for (std::size_t other = 0; handle != nullptr && other < index; ++other) {
        if (!regions_[other].isPlaced || footprint_.region(other).source != region.source ||
            footprint_.extent(other).begin != handle) {
          continue;
        }
        join(index, other);
        hasAliasing_ |= region.source == Source::Local || isWritten(index) || isWritten(other);
      }
    }
  }

  /// Joins the regions whose host memory overlaps, in one sweep by address.
  void groupHostRanges() {
    ranges_.reserve(footprint_.extentCount());
    for (std::size_t index = 0; index < regions_.size(); ++index) {
      if (!regions_[index].isPlaced || !isHostMemory(footprint_.region(index))) continue;
      for (const Extent& extent : footprint_.extents(index)) {
        if (extent.size != 0) ranges_.push_back({extent.begin, extent.size, index});
      }
    }
    if (!std::ranges::is_sorted(ranges_, {}, &HostRange::begin)) {
      std::ranges::sort(ranges_, {}, &HostRange::begin);
    }

    std::uintptr_t reach = 0;
    for (const HostRange& range : ranges_) {
      const std::uintptr_t begin = addressOf(range.begin);
      for (std::size_t other = 0; begin < reach && other < regions_.size(); ++other) {
        if (other == range.region || regions_[other].reach <= begin) continue;
        if (sharing_ == Sharing::WhenOverlapping) join(range.region, other);
        hasAliasing_ |= isWritten(range.region) || isWritten(other);
      }
      RegionPlan& plan = regions_[range.region];
      plan.reach = std::max(plan.reach, begin + range.size);
      reach = std::max(reach, plan.reach);
    }
  }

  void makeBlocks() {
    layout_.blocks.reserve(std::size_t(std::ranges::count_if(regions_, &RegionPlan::isPlaced)));
    for (std::size_t index = 0; index < regions_.size(); ++index) {
      RegionPlan& plan = regions_[index];
      if (!plan.isPlaced) continue;
      const Region& region = footprint_.region(index);
      const std::size_t root = rootOf(index);
      plan.block = root == index ? addBlock(index) : regions_[root].block;

      Block& block = layout_.blocks[plan.block];
      block.alignment = std::max<std::size_t>(block.alignment, region.alignment);
      block.isRead |= plan.isRead;
      block.isWritten |= isWritten(index);
      block.isArgument |= plan.isArgument;
      block.hasObject |= region.isObject;
      block.isOnlyVectors &= region.source == Source::PointerPair;
      block.isOnlyTable &= region.source == Source::Table;
      if (region.isFamily) block.segments.reserve(footprint_.extents(index).size());
    }
  }

  std::uint32_t addBlock(std::size_t index) {
    const Region& region = footprint_.region(index);
    const Extent extent = footprint_.extent(index);
    Block& block = layout_.blocks.emplace_back();
    block.name = region.name;
    if (region.source == Source::Local) {
      block.kind = Block::Kind::Local;
      block.size = extent.size;
      layout_.largestLocalCount =
          std::max<std::size_t>(layout_.largestLocalCount, extent.size / region.elementSize);
    } else if (region.source == Source::Buffer && extent.begin != nullptr) {
      block.kind = Block::Kind::Buffer;
      block.size = extent.size;
      block.buffer = reinterpret_cast<BufferHandle*>(extent.begin);
    }
    return static_cast<std::uint32_t>(layout_.blocks.size() - 1);
  }

  void packHostRanges() {
    for (HostRange& range : ranges_) {
      const Region& region = footprint_.region(range.region);
      Block& block = layout_.blocks[regions_[range.region].block];
      const std::uintptr_t begin = addressOf(range.begin);
      if (block.segments.empty() || block.segments.back().onHost().end <= begin) {
        const std::size_t padding = (begin - block.size) % block.alignment;
        block.segments.push_back({range.begin, block.size + padding, 0});
      }
      Piece& segment = block.segments.back();
      const std::size_t skipped = begin - addressOf(segment.host);
      segment.size = std::max(segment.size, skipped + range.size);
      range.offset = segment.offset + skipped;
      block.size = segment.endOffset();
      if (region.isFamily) continue;
      regions_[range.region].address = range.offset;
      regionsStartBuffers_ &= range.offset == 0;
    }
    // A misaligned array that is alone in its block has nothing to keep in step with.
    if (!regionsStartBuffers_ && isPlain_) dropLonePadding();
  }

  void dropLonePadding() {
    regionsStartBuffers_ = true;
    std::vector<std::size_t> rangeCounts(layout_.blocks.size());
    for (const HostRange& range : ranges_) ++rangeCounts[regions_[range.region].block];
    for (HostRange& range : ranges_) {
      RegionPlan& plan = regions_[range.region];
      if (footprint_.region(range.region).isFamily) continue;
      if (rangeCounts[plan.block] == 1) {
        Block& block = layout_.blocks[plan.block];
        plan.address = range.offset = block.segments[0].offset = 0;
        block.size = range.size;
      }
      regionsStartBuffers_ &= range.offset == 0;
    }
  }

  static std::uint64_t tagOf(std::uint32_t block) {
    return (firstBufferTag + block) << addressTagShift;
  }

  /// Adds tags to the offsets that packing found, and lays group memory out.
  void assignAddresses() {
    for (std::size_t index = 0; index < regions_.size(); ++index) {
      RegionPlan& plan = regions_[index];
      if (!plan.isPlaced) continue;
      const Block& block = layout_.blocks[plan.block];
      if (!footprint_.region(index).isFamily && footprint_.extent(index).begin == nullptr) continue;
      if (block.kind != Block::Kind::Local) {
        plan.address |= tagOf(plan.block);
      } else if (const std::size_t root = rootOf(index); root != index) {
        plan.address = regions_[root].address;
      } else {
        const std::size_t offset =
            roundUp(layout_.groupMemorySize, std::max(block.alignment, leastLocalAlignment));
        layout_.groupMemorySize = offset + block.size;
        plan.address = tagOf(plan.block) | (isPlain_ ? 0 : offset);
      }
    }
  }

  /// The translator knows which bytes of a region the kernel writes through that region itself.
  [[nodiscard]] bool writesAValue() const {
    for (const Argument& argument : variant_.arguments) {
      if (argument.kind != ArgumentKind::Value) continue;
      const std::uintptr_t begin =
          addressOf(footprint_.extent(argument.index).begin) + argument.offset;
      for (const HostRange& range : ranges_) {
        if (addressOf(range.begin) >= begin + argument.size) break;
        if (range.region != argument.index && isWritten(range.region) &&
            addressOf(range.begin) + range.size > begin) {
          return true;
        }
      }
    }
    return false;
  }

  void addPatches() {
    for (std::size_t index = 0; index < regions_.size(); ++index) {
      const Region& region = footprint_.region(index);
      if (!variant_.uses[index].patched || region.parent < 0) continue;
      const RegionPlan& plan = regions_[index];
      Block& parent = layout_.blocks[regions_[region.parent].block];
      parent.patches.reserve(parent.patches.size() +
                             footprint_.extents(index).size() * region.pointerOffsets.size());
      OffsetFinder inOwn(layout_.blocks[plan.block]);
      OffsetFinder inParent(parent);
      for (const Extent& extent : footprint_.extents(index)) {
        const std::uint64_t start = plan.address + (region.isFamily ? inOwn.find(extent.begin) : 0);
        const std::size_t holder = inParent.find(extent.holder);
        for (const std::uint64_t slot : region.pointerOffsets) {
          const auto pointer = loadAt<std::uintptr_t>(extent.holder + slot);
          parent.patches.push_back(
              {holder + slot, pointer == 0 ? 0 : start + (pointer - addressOf(extent.begin))});
        }
      }
    }
    for (Block& block : layout_.blocks) {
      if (std::ranges::is_sorted(block.patches, {}, &Patch::offset)) continue;
      std::ranges::sort(block.patches, {}, &Patch::offset);
    }
  }

  void addResults() {
    for (const HostRange& range : ranges_) {
      if (!isWritten(range.region)) continue;
      const Region& region = footprint_.region(range.region);
      Block& block = layout_.blocks[regions_[range.region].block];
      Pieces& results = region.isObject || region.isConst ? block.guardedResults : block.results;
      if (results.empty()) results.reserve(block.segments.size());
      if (!results.empty() && range.offset < results.back().endOffset()) {
        Piece& last = results.back();
        last.size = std::max(last.size, range.offset + range.size - last.offset);
      } else {
        results.push_back({range.begin, range.offset, range.size});
      }
    }
    for (Block& block : layout_.blocks) {
      if (block.patches.empty()) continue;
      block.results = withoutPatches(block.results, block.patches);
      block.guardedResults = withoutPatches(block.guardedResults, block.patches);
    }
  }

  static Pieces withoutPatches(const Pieces& pieces, const std::vector<Patch>& patches) {
    if (pieces.empty()) return {};
    IntervalSet slots;
    for (const Patch& patch : patches) slots.add({patch.offset, patch.offset + sizeof(void*)});
    Pieces kept;
    for (const Piece& piece : pieces) {
      for (const Interval part : slots.missing({piece.offset, piece.endOffset()})) {
        kept.push_back({piece.host + (part.begin - piece.offset), part.begin, part.size()});
      }
    }
    return kept;
  }

  void addArguments(const Range& range) {
    std::size_t scalarBytes = 0;
    for (const Argument& argument : variant_.arguments) scalarBytes += argument.size;
    layout_.scalars.resize(scalarBytes);
    layout_.arguments.reserve(variant_.arguments.size());

    std::uint32_t offset = 0;
    for (const Argument& argument : variant_.arguments) {
      const bool isMemory = argument.kind == ArgumentKind::Memory;
      layout_.arguments.push_back(
          {isMemory ? regions_[argument.index].block : Layout::noBlock, offset});
      if (argument.size != 0) writeScalar(argument, range, layout_.scalars.data() + offset);
      offset += argument.size;
    }
  }

  void writeScalar(const Argument& argument, const Range& range, std::byte* to) const {
    const auto store = [&](auto value) {
      std::memcpy(to, &value, std::min<std::size_t>(argument.size, sizeof value));
    };
    const auto dim = static_cast<int>(argument.index);
    switch (argument.kind) {
    case ArgumentKind::Address: store(regions_[argument.index].address); break;
    case ArgumentKind::GlobalOffset: store(range.getOffset(dim)); break;
    case ArgumentKind::GlobalSize: store(range.getGlobalSize(dim)); break;
    case ArgumentKind::Value:
      if (const std::byte* object = footprint_.extent(argument.index).begin; object != nullptr) {
        std::memcpy(to, object + argument.offset, argument.size);
      }
      break;
    case ArgumentKind::Distance:
      if (const Extent extent = footprint_.extent(argument.index); extent.begin != nullptr) {
        const auto pointer = loadAt<std::uintptr_t>(extent.holder + argument.offset);
        store(static_cast<std::int64_t>(pointer - addressOf(extent.begin)) /
              static_cast<std::int64_t>(footprint_.region(argument.index).elementSize));
      }
      break;
    default: break;
    }
  }

  void markOverwritten(const Range& range) {
    for (std::size_t index = 0; index < regions_.size(); ++index) {
      const Use& use = variant_.uses[index];
      const Region& region = footprint_.region(index);
      if (!use.written || !use.coverage.known || region.isFamily) continue;
      Block& block = layout_.blocks[regions_[index].block];
      const std::size_t size = footprint_.extent(index).size;
      if (block.isRead || !block.guardedResults.empty() || size != block.size) continue;
      block.isOverwritten |= coversAll(use.coverage, range, size / region.elementSize, layout_);
    }
  }

  const Footprint& footprint_;
  const Variant& variant_;
  Sharing sharing_;
  bool isPlain_;
  std::vector<RegionPlan> regions_;
  /// Every range of host memory that is placed and not empty, by address.
  std::vector<HostRange> ranges_;
  bool hasAliasing_ = false;
  bool regionsStartBuffers_ = true;
  Layout layout_;
};

} // namespace

const Variant& preferredVariant(const KernelDescriptor& descriptor) {
  if (settings().checkIndices && descriptor.checked.source != nullptr) return descriptor.checked;
  return descriptor.plain.source != nullptr ? descriptor.plain : descriptor.aliased;
}

Layout planLayout(const Footprint& footprint, const Range& range) {
  const KernelDescriptor& descriptor = footprint.descriptor();
  const Variant& preferred = preferredVariant(descriptor);
  Planner planner(footprint, preferred, Sharing::WhenOverlapping);
  if (&preferred != &descriptor.plain ||
      (planner.regionsStartBuffers() && !planner.hasAliasing())) {
    return std::move(planner).finish(range);
  }
  if (descriptor.aliased.source != nullptr) {
    return Planner(footprint, descriptor.aliased, Sharing::WhenOverlapping).finish(range);
  }
  Planner apart(footprint, descriptor.plain, Sharing::Never);
  if (apart.hasAliasing() || !apart.regionsStartBuffers()) {
    throw DeviceError(concat("kernel '", descriptor.name,
                             "' has no code for data that overlaps, as this launch's does"));
  }
  return std::move(apart).finish(range);
}

} // namespace kiln::detail
