#include "plan/packing.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

constexpr std::size_t leastLocalAlignment = 16;

/// A narrow atomic finds its word from the address, which must then agree with the offset.
bool mustKeepWords(const Block& block) { return block.isLocated && block.isWritten; }

} // namespace

Packing::Packing(const Footprint& footprint, const Variant& variant, Sharing sharing)
    : footprint_(footprint), grouping_(groupRegions(footprint, variant, sharing)),
      isPlain_(&variant == &footprint.descriptor().plain),
      isNarrowed_(sharing == Sharing::NeverAndNarrowed) {
  layout_.kernel = &footprint.descriptor();
  layout_.variant = &variant;
  makeBlocks();
  packHostRanges();
  // A misaligned array that is alone in its block has nothing to keep in step with.
  if (!regionsStartBuffers_ && isPlain_) dropLonePadding();
  packGroupMemory();
}

void Packing::makeBlocks() {
  QuickVector<RegionPlan>& regions = grouping_.regions;
  layout_.blocks.reserve(std::size_t(std::ranges::count_if(regions, &RegionPlan::isPlaced)));
  for (std::size_t index = 0; index < regions.size(); ++index) {
    RegionPlan& plan = regions[index];
    if (!plan.isPlaced) continue;
    const Region& region = footprint_.region(index);
    const Use& use = layout_.variant->uses[index];
    plan.block = plan.leader == index ? addBlock(index) : regions[plan.leader].block;

    Block& block = layout_.blocks[plan.block];
    block.isRead |= plan.isRead;
    block.isWritten |= use.written;
    block.isLocated |= use.located;
    block.isArgument |= plan.isArgument;
    block.hasObject |= region.isObject;
    block.hasRawArray |= isRawArray(region);
    block.isOnlyVectors &= region.source == Source::PointerPair;
    block.isOnlyTable &= region.source == Source::Table;
    block.alignment = std::max<std::size_t>(
        {block.alignment, region.alignment, mustKeepWords(block) ? atomicWordSize : 1});
    if (region.isFamily) block.segments.reserve(footprint_.extents(index).size());
  }
}

std::uint32_t Packing::addBlock(std::size_t region) {
  const Region& first = footprint_.region(region);
  const Extent extent = footprint_.extent(region);
  Block& block = layout_.blocks.emplace_back();
  block.name = first.name;
  if (first.source == Source::Local) {
    block.kind = Block::Kind::Local;
    block.size = extent.size;
    layout_.largestLocalCount =
        std::max<std::size_t>(layout_.largestLocalCount, extent.size / first.elementSize);
  } else if (first.source == Source::Buffer && extent.begin != nullptr) {
    block.kind = Block::Kind::Buffer;
    block.size = extent.size;
    block.buffer = reinterpret_cast<BufferHandle*>(extent.begin);
  }
  return static_cast<std::uint32_t>(layout_.blocks.size() - 1);
}

void Packing::packHostRanges() {
  for (HostRange& range : grouping_.ranges) {
    RegionPlan& plan = grouping_.regions[range.region];
    Block& block = layout_.blocks[plan.block];
    const std::uintptr_t begin = addressOf(range.begin);
    if (block.segments.empty() || block.segments.back().onHost().end <= begin) {
      const std::size_t padding =
          block.isLocated && !block.segments.empty()
              ? begin - block.segments.back().onHost().end
              : (begin - range.lead - block.size) % block.alignment + range.lead;
      block.segments.push_back({range.begin, block.size + padding, 0});
    }
    Piece& segment = block.segments.back();
    const std::size_t skipped = begin - addressOf(segment.host);
    segment.size = std::max(segment.size, skipped + range.size);
    range.offset = segment.offset + skipped;
    block.size = segment.endOffset();
    if (footprint_.region(range.region).isFamily) continue;
    plan.offset = range.offset - range.lead;
    regionsStartBuffers_ &= plan.offset == 0;
  }
}

void Packing::dropLonePadding() {
  regionsStartBuffers_ = true;
  std::vector<std::size_t> rangeCounts(layout_.blocks.size());
  for (const HostRange& range : ranges()) ++rangeCounts[planOf(range.region).block];
  for (HostRange& range : grouping_.ranges) {
    if (footprint_.region(range.region).isFamily) continue;
    RegionPlan& plan = grouping_.regions[range.region];
    Block& block = layout_.blocks[plan.block];
    if (rangeCounts[plan.block] == 1 && !mustKeepWords(block)) {
      plan.offset = 0;
      range.offset = block.segments[0].offset = range.lead;
      block.size = range.lead + range.size;
    }
    regionsStartBuffers_ &= plan.offset == 0;
  }
}

void Packing::packGroupMemory() {
  for (std::size_t index = 0; index < grouping_.regions.size(); ++index) {
    RegionPlan& plan = grouping_.regions[index];
    if (!plan.isPlaced || footprint_.region(index).source != Source::Local ||
        footprint_.extent(index).begin == nullptr) {
      continue;
    }
    if (plan.leader != index) {
      plan.offset = planOf(plan.leader).offset;
      continue;
    }
    const Block& block = layout_.blocks[plan.block];
    const std::size_t offset =
        roundUp(layout_.groupMemorySize, std::max(block.alignment, leastLocalAlignment));
    layout_.groupMemorySize = offset + block.size;
    plan.offset = isPlain_ ? 0 : offset;
  }
}

bool Packing::isAlone(std::size_t region) const {
  return std::ranges::count(grouping_.regions, planOf(region).leader, &RegionPlan::leader) == 1;
}

std::uint64_t Packing::deviceAddressOf(std::size_t region) const {
  const bool isFamily = footprint_.region(region).isFamily;
  const std::byte* begin = footprint_.extent(region).begin;
  if (!isFamily && begin == nullptr) return 0;
  const RegionPlan& plan = planOf(region);
  const Block& block = layout_.blocks[plan.block];
  const std::uint64_t tag = (firstBufferTag + plan.block) << addressTagShift;
  if (!block.isLocated) return tag | plan.offset;
  // An empty view has no segment to go by.
  const bool isOwnPointer = !isFamily && block.kind == Block::Kind::Host;
  return locatedAddressBit | tag | (isOwnPointer ? addressOf(begin) : block.hostOrigin());
}

} // namespace kiln::detail
