#include "memory/residency.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// Bounds what a kernel keeps of containers that have since been reallocated.
constexpr std::size_t mostResidents = 256;

bool mayOverlap(const Pieces& a, const Pieces& b) {
  return a.front().onHost().begin < b.back().onHost().end &&
         b.front().onHost().begin < a.back().onHost().end;
}

/// The parts of `segments` that are in either list.
Pieces unite(const Pieces& segments, const Pieces& a, const Pieces& b) {
  if (b.empty() || a == b) return a;
  std::vector<Interval> intervals;
  for (const Pieces* pieces : {&a, &b}) {
    for (const Piece& piece : *pieces) intervals.push_back(piece.onHost());
  }
  return within(segments, IntervalSet::unionOf(std::move(intervals)));
}

/// A vector whose extent has changed was changed by the host, or is another vector altogether.
IntervalSet replacedVectors(const Pieces& before, const Pieces& now) {
  const IntervalSet occupied = hostAddresses(now);
  IntervalSet replaced;
  for (const Piece& old : before) {
    const auto same = std::ranges::lower_bound(now, old.host, {}, &Piece::host);
    if (same != now.end() && same->onHost() == old.onHost()) continue;
    if (!occupied.present(old.onHost()).empty()) replaced.add(old.onHost());
  }
  return replaced;
}

} // namespace

void Residency::Resident::fetch(const IntervalSet& addresses, Profile& profile) {
  const Pieces wanted = within(results, addresses);
  if (wanted.empty()) return;
  Transfers transfers(*context, profile);
  transfers.download(memory, wanted, name.c_str());
  transfers.finish();
  results = outside(results, addresses);
}

void Residency::Resident::send(const Pieces& pieces, Profile& profile) {
  if (pieces.empty()) return;
  Transfers transfers(*context, profile);
  // One upload also overwrites whatever lies between its pieces.
  const std::size_t step = pieces == segments ? pieces.size() : 1;
  for (std::size_t first = 0; first < pieces.size(); first += step) {
    transfers.upload(memory, {std::span(pieces).subspan(first, step), {}, patches}, name.c_str());
  }
  transfers.finish();
  const IntervalSet sent = hostAddresses(pieces);
  results = outside(results, sent);
  stale = outside(stale, sent);
}

const DeviceMemory* Residency::reuse(Context* context, const Block& block, Profile& profile) {
  if (block.segments.empty()) return nullptr;
  auto match = residents_.end();
  for (auto resident = residents_.begin(); resident != residents_.end();) {
    if (canHold(block) && resident->holds(context, block)) {
      match = resident++;
      continue;
    }
    if (!mayOverlap(resident->segments, block.segments)) {
      ++resident;
      continue;
    }
    const IntervalSet reached = hostAddresses(block.segments);
    const Pieces shared = within(resident->segments, reached);
    bool isObsolete = resident->context == context && resident->segments == block.segments;
    if (resident->isOnlyVectors && block.isOnlyVectors) {
      const IntervalSet replaced = replacedVectors(resident->segments, block.segments);
      resident->results = outside(resident->results, replaced);
      isObsolete |= !replaced.empty();
    }
    resident->fetch(reached, profile);
    if (block.isWritten) resident->stale = unite(resident->segments, resident->stale, shared);
    resident =
        isObsolete && resident->results.empty() ? residents_.erase(resident) : std::next(resident);
  }
  if (match == residents_.end()) return nullptr;
  residents_.splice(residents_.begin(), residents_, match);
  match->send(match->stale, profile);
  return &match->memory;
}

void Residency::keep(Context& context, const Block& block, DeviceMemory memory) {
  if (memory) {
    residents_.push_front({&context, std::move(memory), block.name, block.isOnlyVectors,
                           block.segments, block.patches});
  }
  const auto resident =
      std::ranges::find_if(residents_, [&](const Resident& r) { return r.holds(&context, block); });
  if (resident != residents_.end()) {
    resident->results = unite(resident->segments, resident->results, block.results);
  }
  if (residents_.size() > mostResidents) {
    const auto oldest = std::ranges::find_if(residents_.rbegin(), residents_.rend(),
                                             [](const Resident& r) { return r.results.empty(); });
    if (oldest != residents_.rend()) residents_.erase(std::next(oldest).base());
  }
}

bool Residency::discard(const Context& context, const Block& block) {
  bool wasRedundant = true;
  residents_.remove_if([&](const Resident& resident) {
    if (!resident.holds(&context, block)) return false;
    wasRedundant = resident.results.empty();
    return true;
  });
  return wasRedundant;
}

void Residency::put(const IntervalSet& addresses) {
  Profile unused;
  for (Resident& resident : residents_) resident.send(within(resident.segments, addresses), unused);
}

void Residency::get(const IntervalSet& addresses) {
  Profile unused;
  for (Resident& resident : residents_) resident.fetch(addresses, unused);
}

} // namespace kiln::detail
