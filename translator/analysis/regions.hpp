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

/// A raw pointer, as one region holds it.
using RawSlot = std::pair<unsigned, const Slot*>;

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

  /// Makes a raw pointer lead to a region. It stays opaque if it links a list or a tree.
  void follow(RawSlot pointer, bool isArray);
  /// Makes the raw pointer that has led to this object lead to an array. False if it is too late.
  bool widen(unsigned region);
  /// Makes a raw array an open one. No analysis depends on that.
  void open(unsigned region) { regions_[region].isOpen = true; }
  /// Counts `follow`'s and `widen`'s changes. An analysis that was made before one is stale.
  [[nodiscard]] std::size_t version() const { return followedSlots_.size(); }
  /// Allows no more of them, so that a kernel's variants agree.
  void freeze() { isFrozen_ = true; }

  /// The pointers that an access may touch. Where a string's pointer and its characters share a
  /// place, the load of a number reads the characters.
  [[nodiscard]] std::vector<SlotHit> slotsAt(unsigned region, const Target& target,
                                             std::uint64_t size, bool loadsNumber) const;
  /// All the characters of a short string, if the target is the first of them.
  [[nodiscard]] std::optional<Target> charactersAt(unsigned region, const Target& target) const;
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
  std::deque<Slot> followedSlots_;
  /// The shape's slot, and the copy that stands for it in that region.
  std::map<RawSlot, const Slot*> followed_;
  std::map<const Slot*, const Slot*> originals_;
  /// For each region that a raw pointer leads to.
  std::map<unsigned, RawSlot> rawSources_;
  bool isFrozen_ = false;
};

} // namespace kiln::translator
