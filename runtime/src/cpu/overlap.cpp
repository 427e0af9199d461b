#include "cpu/overlap.hpp"

#include "support/interval_list.hpp"
#include "support/recycler.hpp"

#include <kiln/detail/buffer_handle.hpp>

#include <algorithm>
#include <utility>

namespace kiln::detail {

namespace {

/// Rows that were allocated one after another are less far apart than this.
constexpr std::size_t allocatorGap = 32;

/// Memory that the kernel reaches through one argument.
struct Reach {
  std::size_t region;
  bool isWritten;
  Interval hull;
  /// A family's. Anything else fills its hull.
  std::span<const Extent> rows = {};
  IntervalList runs = {}; ///< Those with the allocator's gaps closed, which mostly leaves few.
};

/// Each row is joined to the one before if it follows at a distance of less than `gap`.
IntervalList joinRows(std::span<const Extent> rows, std::size_t gap) {
  std::vector<Interval> runs;
  Interval run{0, 0};
  for (const Extent& row : rows) {
    if (row.size == 0) continue;
    if (addressOf(row.begin) - run.end < gap)
      run.end = row.interval().end;
    else
      runs.push_back(std::exchange(run, row.interval()));
  }
  runs.push_back(run);
  return IntervalList(std::move(runs));
}

Reach reachOfFamily(std::size_t region, bool isWritten, std::span<const Extent> rows) {
  Reach reach{region, isWritten, {0, 0}, rows, joinRows(rows, allocatorGap)};
  if (const std::span<const Interval> runs = reach.runs.intervals(); !runs.empty())
    reach.hull = {runs.front().begin, runs.back().end};
  return reach;
}

Reach reachOfMemory(const Footprint& footprint, std::size_t index) {
  const Region& region = footprint.region(index);
  const Extent first = footprint.extent(index);
  const bool isWritten = footprint.descriptor().plain.uses[index].written;
  if (region.isFamily) return reachOfFamily(index, isWritten, footprint.extents(index));
  if (isHostMemory(region) || first.begin == nullptr) return {index, isWritten, first.interval()};
  // A `Local` has no memory yet, so its handle stands in.
  if (region.source == Source::Local)
    return {index, true, {addressOf(first.begin), addressOf(first.begin) + 1}};
  std::byte* const storage = reinterpret_cast<const BufferHandle*>(first.begin)->host;
  return {index, isWritten, Extent{storage, first.size}.interval()};
}

Reach reachOfValue(const Footprint& footprint, const Argument& value) {
  const std::uintptr_t begin = addressOf(footprint.extent(value.index).begin) + value.offset;
  return {value.index, false, {begin, begin + value.size}};
}

/// In one sweep, as both may be long.
bool meet(const IntervalList& first, const IntervalList& second) {
  auto next = second.intervals().begin();
  return std::ranges::any_of(first.intervals(), [&](Interval each) {
    while (next != second.intervals().end() && next->end <= each.begin) ++next;
    return next != second.intervals().end() && next->begin < each.end;
  });
}

bool meet(const Reach& first, const Reach& second) {
  if (first.hull.clippedTo(second.hull).empty()) return false;
  const auto rough = [](const Reach& reach, const IntervalList& hull) -> const IntervalList& {
    return reach.rows.empty() ? hull : reach.runs;
  };
  const auto exact = [](const Reach& reach) {
    return reach.rows.empty() ? IntervalList({reach.hull}) : joinRows(reach.rows, 0);
  };
  const IntervalList shared({first.hull.clippedTo(second.hull)});
  return meet(rough(first, shared), rough(second, shared)) && meet(exact(first), exact(second));
}

} // namespace

bool hasWrittenOverlap(const Footprint& footprint) {
  const std::span<const Argument> arguments = footprint.descriptor().plain.arguments;
  QuickVector<Reach> reaches;
  reaches.reserve(arguments.size());
  for (const Argument& argument : arguments) {
    if (argument.kind == ArgumentKind::Memory)
      reaches.push_back(reachOfMemory(footprint, argument.index));
    if (argument.kind == ArgumentKind::Value) reaches.push_back(reachOfValue(footprint, argument));
  }
  return std::ranges::any_of(reaches, [&](const Reach& written) {
    return written.isWritten && std::ranges::any_of(reaches, [&](const Reach& other) {
             // A pair that is both written is tested once.
             return other.region != written.region && !(other.isWritten && &other < &written) &&
                    meet(written, other);
           });
  });
}

} // namespace kiln::detail
