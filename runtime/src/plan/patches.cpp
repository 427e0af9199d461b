#include "plan/patches.hpp"

#include "support/text.hpp"

#include <kiln/error.hpp>

#include <algorithm>

namespace kiln::detail {

namespace {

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

void addPatchesFor(Packing& packing, std::size_t index) {
  const Region& region = packing.footprint().region(index);
  const std::span<const Extent> extents = packing.footprint().extents(index);
  const Block& own = packing.layout().blocks[packing.planOf(index).block];
  Block& parent = packing.layout().blocks[packing.planOf(std::size_t(region.parent)).block];
  parent.patches.reserve(parent.patches.size() + extents.size() * region.pointerOffsets.size());
  const std::uint64_t first = packing.deviceAddressOf(index);
  OffsetFinder inOwn(own);
  OffsetFinder inParent(parent);
  for (const Extent& extent : extents) {
    if (!holdsPointer(region, extent.holder)) continue;
    std::uint64_t start = first;
    if (region.isFamily)
      start +=
          own.isLocated ? addressOf(extent.begin) - own.hostOrigin() : inOwn.find(extent.begin);
    const std::size_t holder = inParent.find(extent.holder);
    for (const std::uint64_t slot : region.pointerOffsets) {
      const auto pointer = loadAt<std::uintptr_t>(extent.holder + slot);
      parent.patches.push_back(
          {holder + slot, pointer == 0 ? 0 : start + (pointer - addressOf(extent.begin))});
    }
  }
}

/// A raw array's extent may be wider than the array. What is patched there may then be no pointer.
void checkLooseTable(Packing& packing, std::size_t table) {
  const Footprint& footprint = packing.footprint();
  const Window* const window = footprint.window(table);
  if (window != nullptr && window->sure == window->used && !footprint.region(table).isFamily)
    return;
  const std::uint32_t block = packing.planOf(table).block;
  std::vector<Interval> parts;
  for (const Extent& extent : footprint.extents(table)) parts.push_back(extent.interval());
  const IntervalList own(std::move(parts));
  for (const HostRange& range : packing.ranges()) {
    if (range.region == table || packing.planOf(range.region).block != block) continue;
    const std::span<const Patch> patches = packing.layout().blocks[block].patches;
    const auto patch = std::ranges::upper_bound(patches, range.offset, {}, &Patch::endOffset);
    if (patch == patches.end() || patch->offset >= range.offset + range.size ||
        !own.intersects(IntervalList({range.onHost()})))
      continue;
    throw DeviceError(concat("the bounds of '", footprint.region(table).name,
                             "', which holds pointers, take in '",
                             footprint.region(range.region).name, "'"));
  }
}

} // namespace

void addPatches(Packing& packing) {
  const std::span<const Use> uses = packing.layout().variant->uses;
  for (std::size_t index = 0; index < uses.size(); ++index) {
    if (uses[index].patched && packing.footprint().region(index).parent >= 0)
      addPatchesFor(packing, index);
  }
  for (Block& block : packing.layout().blocks) {
    if (std::ranges::is_sorted(block.patches, {}, &Patch::offset)) continue;
    std::ranges::sort(block.patches, {}, &Patch::offset);
  }
  for (std::size_t index = 0; index < uses.size(); ++index) {
    if (isRawArray(packing.footprint().region(index)) &&
        hasPatches(packing.footprint(), *packing.layout().variant, index))
      checkLooseTable(packing, index);
  }
}

Pieces withoutPatches(const Pieces& pieces, std::span<const Patch> patches) {
  Pieces kept;
  for (const Piece& piece : pieces) {
    std::size_t begin = piece.offset;
    const auto keepUpTo = [&](std::size_t end) {
      if (begin < end) kept.push_back({piece.host + (begin - piece.offset), begin, end - begin});
    };
    auto patch = std::ranges::upper_bound(patches, begin, {}, &Patch::endOffset);
    for (; patch != patches.end() && patch->offset < piece.endOffset(); ++patch) {
      keepUpTo(patch->offset);
      begin = patch->endOffset();
    }
    keepUpTo(piece.endOffset());
  }
  return kept;
}

} // namespace kiln::detail
