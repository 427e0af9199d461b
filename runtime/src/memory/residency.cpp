#include "memory/residency.hpp"

#include <algorithm>
#include <utility>

namespace kiln::detail {

namespace {

/// Bounds what a kernel keeps of containers that have since been reallocated.
constexpr std::size_t mostSpareResidents = 256;
constexpr std::size_t widestGapInCluster = 4096;

Interval placeOf(Interval addresses) { return addresses; }
Interval placeOf(const Piece& piece) { return piece.onHost(); }

/// Calls `visit(extent, members)` for each cluster of nearby `places`, which are sorted and
/// disjoint. The rows of a nested container mostly form a few, so the index is small; and few
/// containers can interleave in one.
template <class Place, class Visit>
void forEachCluster(std::span<const Place> places, Visit visit) {
  for (auto next = places.begin(); next != places.end();) {
    const auto first = next;
    Interval extent = placeOf(*first);
    for (++next; next != places.end(); ++next) {
      if (placeOf(*next).begin - extent.end > widestGapInCluster) break;
      extent.end = placeOf(*next).end;
    }
    visit(extent, std::span(first, next));
  }
}

} // namespace

template <class Place>
std::map<Residency::Id, Pieces> Residency::partsAt(std::span<const Place> places,
                                                   std::optional<Id> ignored) const {
  const auto endOf = [](const Place& place) { return placeOf(place).end; };
  std::map<Id, Pieces> found;
  forEachCluster(places, [&](Interval extent, std::span<const Place> members) {
    byAddress_.forEachOverlap(extent, [&](Interval overlap, Id id) {
      if (id == ignored) return;
      const Pieces& segments = entries_.at(id).resident.segments();
      Pieces& parts = found[id];
      auto member = std::ranges::upper_bound(members, overlap.begin, {}, endOf);
      for (; member != members.end() && placeOf(*member).begin < overlap.end; ++member)
        appendWithin(segments, placeOf(*member).clippedTo(overlap), parts);
    });
  });
  std::erase_if(found, [](const auto& each) { return each.second.empty(); });
  for (auto& [id, parts] : found) {
    if (!std::ranges::is_sorted(parts, {}, &Piece::offset))
      std::ranges::sort(parts, {}, &Piece::offset);
  }
  return found;
}

const DeviceMemory* Residency::reuse(Context* context, const Block& block, Profile& profile) {
  const std::optional<Id> match = canHold(block) ? find(context, block) : std::nullopt;
  for (const auto& [id, parts] : partsAt(std::span(block.segments), match)) {
    Resident& other = entries_.at(id).resident;
    if (other.yield(parts, context, block, profile) && !other.hasResults()) {
      erase(id);
    } else {
      refile(id, false);
    }
  }
  if (!match) return nullptr;
  Resident& resident = entries_.at(*match).resident;
  resident.refresh(profile);
  refile(*match, true);
  return &resident.memory();
}

void Residency::keep(Context& context, const Block& block, DeviceMemory memory) {
  const std::optional<Id> id =
      memory ? insert(context, block, std::move(memory)) : find(&context, block);
  if (!id) return;
  entries_.at(*id).resident.addResults(block.results);
  refile(*id, true);
}

bool Residency::discard(const Context& context, const Block& block) {
  const std::optional<Id> id = find(&context, block);
  if (!id) return true;
  const bool wasRedundant = !entries_.at(*id).resident.hasResults();
  erase(*id);
  return wasRedundant;
}

void Residency::put(const IntervalList& addresses, Profile& profile) {
  for (const auto& [id, parts] : partsAt(addresses.intervals())) {
    entries_.at(id).resident.send(parts, profile);
    refile(id, true);
  }
}

void Residency::get(const IntervalList& addresses, Profile& profile) {
  for (const auto& [id, parts] : partsAt(addresses.intervals())) {
    entries_.at(id).resident.fetch(parts, profile);
    refile(id, true);
  }
}

void Residency::clear() noexcept {
  entries_.clear();
  byAddress_.clear();
  spare_.clear();
}

std::optional<Residency::Id> Residency::find(const Context* context, const Block& block) const {
  const std::size_t first = block.segments.front().onHost().begin;
  std::optional<Id> found;
  byAddress_.forEachOverlap({first, first + 1}, [&](Interval /*overlap*/, Id id) {
    if (entries_.at(id).resident.holds(context, block)) found = id;
  });
  return found;
}

Residency::Id Residency::insert(Context& context, const Block& block, DeviceMemory memory) {
  if (spare_.size() >= mostSpareResidents) erase(spare_.back());
  const Id id = ++lastId_;
  entries_.emplace(id, Entry{Resident(context, block, std::move(memory))});
  forEachCluster(std::span(block.segments),
                 [&](Interval extent, auto /*members*/) { byAddress_.insert(extent, id); });
  return id;
}

void Residency::erase(Id id) {
  const Entry& entry = entries_.at(id);
  forEachCluster(std::span(entry.resident.segments()),
                 [&](Interval extent, auto /*members*/) { byAddress_.erase(extent, id); });
  if (entry.spare) spare_.erase(*entry.spare);
  entries_.erase(id);
}

void Residency::refile(Id id, bool wasUsed) {
  auto& [resident, spare] = entries_.at(id);
  if (resident.hasResults()) {
    if (spare) spare_.erase(*spare);
    spare.reset();
  } else if (!spare) {
    spare = spare_.insert(wasUsed ? spare_.begin() : spare_.end(), id);
  } else if (wasUsed) {
    spare_.splice(spare_.begin(), spare_, *spare);
  }
}

} // namespace kiln::detail
