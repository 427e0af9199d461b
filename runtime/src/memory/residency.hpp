// Explicit mode: the standard containers that one kernel keeps on devices between launches.
#pragma once

#include "memory/resident.hpp"
#include "support/interval_index.hpp"
#include "support/interval_list.hpp"

#include <cstdint>
#include <list>
#include <map>
#include <optional>

namespace kiln::detail {

/// Containers are known only by their addresses, and may have been freed since. So host memory is
/// touched only where a caller names it, or a launch has just reached it.
///
/// A call visits only the residents that lie at or near its addresses, however many there are.
class Residency {
public:
  [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }

  /// Objects, raw arrays, and containers that overlap them, move on every launch.
  static bool canHold(const Block& block) noexcept {
    return !block.segments.empty() && !block.hasObject && !block.hasRawArray &&
           block.guardedResults.empty();
  }

  /// Prepares for a launch that uses `block` on `context`, or on the host if that is null.
  /// Results that are held in another form go to the host first. Returns the memory in which the
  /// block is already resident, brought up to date, or null.
  const DeviceMemory* reuse(Context* context, const Block& block, Profile& profile);

  /// Records a launch that ran. `memory` is empty if `reuse` supplied it.
  void keep(Context& context, const Block& block, DeviceMemory memory);
  /// The block's device memory is spoilt. Returns whether it held nothing that the host lacks.
  bool discard(const Context& context, const Block& block);

  void put(const IntervalList& addresses, Profile& profile);
  void get(const IntervalList& addresses, Profile& profile);
  void clear() noexcept;

private:
  /// Never 0, and never used again.
  using Id = std::uint64_t;

  struct Entry {
    Resident resident;
    /// Its place in `spare_`, if it has one.
    std::optional<std::list<Id>::iterator> spare = {};
  };

  [[nodiscard]] std::optional<Id> find(const Context* context, const Block& block) const;
  /// The parts of each resident, but for `ignored`, that lie at these intervals or pieces.
  template <class Place>
  [[nodiscard]] std::map<Id, Pieces> partsAt(std::span<const Place> places,
                                             std::optional<Id> ignored = {}) const;
  Id insert(Context& context, const Block& block, DeviceMemory memory);
  void erase(Id id);
  /// Brings `spare_` up to date with a resident. One that `wasUsed` will be evicted last.
  void refile(Id id, bool wasUsed);

  std::map<Id, Entry> entries_;
  Id lastId_ = 0;
  IntervalIndex<Id> byAddress_;
  /// The residents without results, which may be evicted. The last goes first.
  std::list<Id> spare_;
};

} // namespace kiln::detail
