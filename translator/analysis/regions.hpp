// The host memory that a kernel reaches, found as its pointers are followed.
#pragma once

#include "analysis/targets.hpp"
#include "model/device_unit.hpp"
#include "model/lowered_kernel.hpp"

#include <deque>
#include <map>

namespace kiln::translator {

/// A pointer in host memory that an access may touch.
struct SlotHit {
  const Slot* slot;
  std::size_t pointer; ///< Index in the slot's `pointerOffsets`.
  /// From the slot's first occurrence to the one that is hit, if that is known.
  std::optional<std::uint64_t> shift;
  bool isWhole; ///< The access reads exactly that pointer.
};

class RegionTable {
public:
  static constexpr unsigned kernelObject = 0;

  explicit RegionTable(const Shape& kernelShape);

  const Region& operator[](std::size_t index) const { return regions_[index]; }
  [[nodiscard]] const std::deque<Region>& all() const { return regions_; }

  /// The region that a slot leads to; nothing if the data nests past the limit.
  std::optional<unsigned> child(unsigned parent, const SlotHit& hit);
  unsigned global(const HostGlobal& global);
  unsigned table(std::string bytes);

  [[nodiscard]] std::vector<SlotHit> slotsAt(unsigned region, const Target& target,
                                             std::uint64_t size) const;
  /// The container whose size field the access may touch, or null.
  [[nodiscard]] const Slot* sizeFieldAt(unsigned region, const Target& target,
                                        std::uint64_t size) const;
  /// The path to a member of one of the region's elements.
  [[nodiscard]] std::string memberName(unsigned region, const std::string& member) const;

private:
  unsigned add(Region region);

  std::deque<Region> regions_;
  std::map<std::tuple<unsigned, const Slot*, std::optional<std::uint64_t>>, unsigned> children_;
  std::map<const HostGlobal*, unsigned> globals_;
};

} // namespace kiln::translator
