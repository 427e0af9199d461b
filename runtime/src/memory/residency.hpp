// Explicit mode: the standard containers that one kernel keeps on devices between launches.
#pragma once

#include "opencl/transfers.hpp"
#include "plan/layout.hpp"

#include <list>

namespace kiln::detail {

/// Containers are known only by their addresses, and may have been freed since. So host memory is
/// touched only where a caller names it, or a launch has just reached it.
class Residency {
public:
  [[nodiscard]] bool empty() const noexcept { return residents_.empty(); }

  /// Objects, and containers that overlap them, move on every launch.
  static bool canHold(const Block& block) noexcept {
    return !block.segments.empty() && !block.hasObject && block.guardedResults.empty();
  }

  /// Prepares for a launch that uses `block` on `context`, or on the host if that is null.
  /// Results that are held in another form go to the host first. Returns the memory in which the
  /// block is already resident, brought up to date, or null.
  const DeviceMemory* reuse(Context* context, const Block& block, Profile& profile);

  /// Records a launch that ran. `memory` is empty if `reuse` supplied it.
  void keep(Context& context, const Block& block, DeviceMemory memory);
  /// The block's device memory is spoilt. Returns whether it held nothing that the host lacks.
  bool discard(const Context& context, const Block& block);

  void put(const IntervalSet& addresses);
  void get(const IntervalSet& addresses);
  void clear() noexcept { residents_.clear(); }

private:
  struct Resident {
    Context* context;
    DeviceMemory memory;
    std::string name;
    bool isOnlyVectors;
    Pieces segments;
    std::vector<Patch> patches;
    /// Written on the device, and not yet fetched.
    Pieces results = {};
    /// Written since by a launch that reached the same bytes in another form.
    Pieces stale = {};

    [[nodiscard]] bool holds(const Context* where, const Block& block) const {
      return context == where && segments == block.segments && patches == block.patches;
    }
    void fetch(const IntervalSet& addresses, Profile& profile);
    void send(const Pieces& pieces, Profile& profile);
  };

  /// Most recently used first.
  std::list<Resident> residents_;
};

} // namespace kiln::detail
