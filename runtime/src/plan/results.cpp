#include "plan/results.hpp"

#include "plan/coverage.hpp"
#include "plan/patches.hpp"

#include <algorithm>

// NOLINTBEGIN(*-reserved-identifier): the sanitizers' own names
extern "C" [[gnu::weak, gnu::visibility("default")]] void __asan_init();
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_init();
// NOLINTEND(*-reserved-identifier)

namespace kiln::detail {

namespace {

/// Whether the region may not be there at all, since the pointer that leads to it may dangle.
bool mayBeAbsent(const Packing& packing, std::size_t region) {
  const Footprint& footprint = packing.footprint();
  const Window* window = packing.windowOf(region);
  return footprint.isBehindRawPointer(region) && (window == nullptr || window->sure.empty());
}

void addPart(Pieces& pieces, const HostRange& range, Interval addresses) {
  if (addresses.empty()) return;
  const Piece part = Piece{range.begin, range.offset, range.size}.at(addresses);
  if (!pieces.empty() && part.offset >= pieces.back().offset &&
      part.offset < pieces.back().endOffset()) {
    pieces.back().size = std::max(pieces.back().size, part.endOffset() - pieces.back().offset);
  } else {
    pieces.push_back(part);
  }
}

/// Windows of overlapping arrays may come in any order.
void sortAndJoin(Pieces& pieces) {
  if (std::ranges::is_sorted(pieces, {}, &Piece::offset)) return;
  std::ranges::sort(pieces, {}, &Piece::offset);
  Pieces joined;
  for (const Piece& piece : pieces)
    addPart(joined, {piece.host, piece.size, 0, 0, 0, piece.offset}, piece.onHost());
  pieces = std::move(joined);
}

} // namespace

void addResults(Packing& packing) {
  Layout& layout = packing.layout();
  for (const HostRange& range : packing.ranges()) {
    if (!layout.variant->uses[range.region].written) continue;
    const Region& region = packing.footprint().region(range.region);
    Block& block = layout.blocks[packing.planOf(range.region).block];
    const Window* window = packing.windowOf(range.region);
    // A family's window is that of all its rows together.
    const bool isExact = window != nullptr && window->exactWrites && !region.isFamily;
    const bool isGuarded = !isExact && (region.isObject || region.isConst || isRawArray(region) ||
                                        mayBeAbsent(packing, range.region));
    Pieces& results = isGuarded ? block.guardedResults : block.results;
    if (results.empty()) results.reserve(block.segments.size());
    if (isExact) {
      for (const Stretch stretch : *window->exactWrites)
        addPart(results, range, range.partIn(stretch));
    } else {
      addPart(results, range, window != nullptr ? range.partIn(window->written) : range.onHost());
    }
  }
  for (Block& block : layout.blocks) {
    if (block.hasRawArray) {
      sortAndJoin(block.results);
      sortAndJoin(block.guardedResults);
    }
    if (block.patches.empty()) continue;
    block.results = withoutPatches(block.results, block.patches);
    block.guardedResults = withoutPatches(block.guardedResults, block.patches);
  }
}

void addUnsureParts(Packing& packing) {
  if (packing.footprint().areBlocksSettled()) return;
  // A sanitizer would report the reads of the gaps between the kernel's accesses.
  const bool isSanitized = __asan_init != nullptr || __tsan_init != nullptr;
  std::vector<std::vector<Interval>> parts;
  for (const HostRange& range : packing.ranges()) {
    const Region& region = packing.footprint().region(range.region);
    if (region.isOpen) continue;
    if (!isRawArray(region) && (region.isObject || !mayBeAbsent(packing, range.region))) continue;
    const Window* window = packing.windowOf(range.region);
    const Interval whole = range.onHost();
    const Interval sure = window != nullptr && !region.isFamily && !isSanitized
                              ? range.partIn(window->sure)
                              : Interval{0, 0};
    if (sure == whole) continue;
    parts.resize(packing.layout().blocks.size());
    std::vector<Interval>& unsure = parts[packing.planOf(range.region).block];
    if (sure.empty()) {
      unsure.push_back(whole);
    } else {
      if (whole.begin < sure.begin) unsure.push_back({whole.begin, sure.begin});
      if (sure.end < whole.end) unsure.push_back({sure.end, whole.end});
    }
  }
  for (std::size_t block = 0; block < parts.size(); ++block)
    packing.layout().blocks[block].unsure = IntervalList(std::move(parts[block]));
}

void markOverwritten(Packing& packing, const Range& range) {
  Layout& layout = packing.layout();
  const Footprint& footprint = packing.footprint();
  for (std::size_t index = 0; index < footprint.regionCount(); ++index) {
    const Use& use = layout.variant->uses[index];
    const Region& region = footprint.region(index);
    if (!use.written || region.isFamily) continue;
    Block& block = layout.blocks[packing.planOf(index).block];
    if (!block.guardedResults.empty()) continue;
    const Window* window = packing.windowOf(index);
    if (window != nullptr && window->exactWrites && !window->isRead &&
        layout.variant == &layout.kernel->plain && packing.isAlone(index))
      block.isOverwritten = true;
    const std::size_t size = footprint.extent(index).size;
    if (!use.coverage.known || block.isRead || size != block.size) continue;
    block.isOverwritten |= coversAll(use.coverage, range, size / region.elementSize, layout);
  }
}

} // namespace kiln::detail
