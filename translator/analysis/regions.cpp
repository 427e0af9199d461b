// A *region* is the host memory at the end of one path of pointers, and a *slot* is where a shape
// holds such a pointer. For a lambda that captures `std::vector<std::vector<int>> rows` by
// reference:
//
//   0  the closure
//   1  the vector `rows`        from the closure's slot
//   2  its elements             from the vector's slot
//   3  the rows' integers       from each element's slot
//
// Region 3 is a *family*: one region that stands for an array in each element of its parent.
#include "analysis/regions.hpp"

#include "model/limits.hpp"

#include <numeric>

namespace kiln::translator {
namespace {

/// A recursive type with several pointers has exponentially many paths within the depth limit.
constexpr std::size_t mostRegions = 4096;

Region root(std::string name, detail::Source source, const Shape* shape) {
  Region region;
  region.name = std::move(name);
  region.slot.source = source;
  region.slot.count = 1;
  region.slot.element = shape;
  return region;
}

/// Whether the access may touch the word at `position` in some occurrence of the slot.
std::optional<SlotHit> hit(const Slot& slot, std::uint64_t position, const Target& target,
                           std::uint64_t size) {
  const auto start = static_cast<std::int64_t>(position);
  const auto bytes = static_cast<std::int64_t>(size);
  Target word{0, false, start};
  SlotHit found{&slot, 0, std::nullopt, false};
  if (target.isExact() || slot.repeats.empty()) {
    for (const detail::Repeat& repeat : slot.repeats) {
      const std::uint64_t ahead =
          std::max<std::int64_t>(target.offset + bytes - 1 - word.offset, 0);
      word.offset += static_cast<std::int64_t>(std::min(ahead / repeat.stride, repeat.count - 1) *
                                               repeat.stride);
    }
    found.shift = word.offset - start;
  } else {
    word.begin = start;
    word.end = start + static_cast<std::int64_t>(pointerSize);
    for (const detail::Repeat& repeat : slot.repeats) {
      word.stride = std::gcd(word.stride, static_cast<std::int64_t>(repeat.stride));
      word.end += static_cast<std::int64_t>(repeat.stride * (repeat.count - 1));
    }
  }
  if (!mayOverlap(target, bytes, word, pointerSize)) return std::nullopt;
  found.isWhole = size == pointerSize &&
                  (target.offset - word.offset) % static_cast<std::int64_t>(pointerSize) == 0;
  if (slot.mayHoldCharacters() && !found.isWhole) return std::nullopt;
  return found;
}

} // namespace

RegionTable::RegionTable(const Shape& kernelShape) {
  add(root("", detail::Source::KernelObject, &kernelShape));
}

unsigned RegionTable::add(Region region) {
  regions_.push_back(std::move(region));
  return static_cast<unsigned>(regions_.size() - 1);
}

std::optional<unsigned> RegionTable::child(unsigned parent, const SlotHit& hit) {
  if (const auto known = children_.find({parent, hit.slot, hit.shift}); known != children_.end())
    return known->second;
  const Region& outer = regions_[parent];
  if (outer.depth >= limits::dataDepth || regions_.size() >= mostRegions) return std::nullopt;

  Region region;
  region.name = memberName(parent, hit.slot->name);
  region.parent = static_cast<int>(parent);
  region.depth = outer.depth + 1;
  region.slot = *hit.slot;
  if (hit.shift) {
    for (std::uint64_t& offset : region.slot.pointerOffsets) offset += *hit.shift;
    region.slot.extentOffset += *hit.shift;
    region.slot.repeats.clear();
  }
  region.isFamily = !outer.isSingleObject() || !region.slot.repeats.empty();
  if (hit.slot->isRaw()) rawSources_[regions_.size()] = {parent, originals_.at(hit.slot)};
  return children_[{parent, hit.slot, hit.shift}] = add(std::move(region));
}

void RegionTable::follow(RawSlot pointer, bool isArray) {
  const auto known = followed_.find(pointer);
  if (isFrozen_ || (known != followed_.end() && (!isArray || known->second->count == 0))) return;
  for (auto outer = int(pointer.first); outer >= 0; outer = regions_[outer].parent)
    if (const auto source = rawSources_.find(outer);
        source != rawSources_.end() && source->second.second == pointer.second)
      return;
  Slot& copy = followedSlots_.emplace_back(*pointer.second);
  copy.kind = Slot::Kind::Region;
  if (isArray) copy.count = 0;
  followed_[pointer] = &copy;
  originals_[&copy] = pointer.second;
}

bool RegionTable::widen(unsigned region) {
  follow(rawSources_.at(region), true);
  return !isFrozen_;
}

unsigned RegionTable::global(const HostGlobal& global) {
  if (const auto known = globals_.find(&global); known != globals_.end()) return known->second;
  Region region;
  region.name = global.name;
  region.slot = global.slot;
  region.locator = global.locator;
  return globals_[&global] = add(std::move(region));
}

unsigned RegionTable::table(std::string bytes) {
  static const Shape byte{1, pointerSize, false, {}, {}, {}};
  for (unsigned index = 0; index < regions_.size(); ++index)
    if (regions_[index].tableBytes == bytes) return index;
  Region region = root("table", detail::Source::Table, &byte);
  region.slot.count = bytes.size();
  region.slot.isConst = true;
  region.tableBytes = std::move(bytes);
  return add(std::move(region));
}

std::vector<SlotHit> RegionTable::slotsAt(unsigned region, const Target& target, std::uint64_t size,
                                          bool loadsNumber) const {
  std::vector<SlotHit> hits;
  for (const Slot& slot : regions_[region].slot.element->slots) {
    if (loadsNumber && slot.mayHoldCharacters()) continue;
    for (std::size_t pointer = 0; pointer < slot.pointerOffsets.size(); ++pointer)
      if (const std::optional<SlotHit> found =
              hit(slot, slot.pointerOffsets[pointer], target, size)) {
        const auto followed = followed_.find({region, &slot});
        hits.push_back({followed != followed_.end() ? followed->second : &slot, pointer,
                        found->shift, found->isWhole});
      }
  }
  return hits;
}

std::optional<Target> RegionTable::charactersAt(unsigned region, const Target& target) const {
  for (const Slot& slot : regions_[region].slot.element->slots) {
    if (!slot.mayHoldCharacters() || !slot.element || !target.isExact()) continue;
    // They follow the flag and the length, which take the room of one character.
    const auto step = static_cast<std::int64_t>(slot.element->size);
    const Target string{target.object, false, target.offset - step};
    const std::uint64_t start = slot.extentOffset - detail::longStringFlagDistance;
    if (string.offset < 0 || !hit(slot, start, string, pointerSize)) continue;
    const auto length = static_cast<std::int64_t>(slot.pointerOffsets[0] + pointerSize - start);
    return Target{target.object, target.isDerived, 0, step, target.offset, string.offset + length};
  }
  return std::nullopt;
}

const Slot* RegionTable::sizeFieldAt(unsigned region, const Target& target,
                                     std::uint64_t size) const {
  for (const Slot& slot : regions_[region].slot.element->slots)
    if (slot.hasSizeField() && hit(slot, slot.extentOffset, target, size)) return &slot;
  return nullptr;
}

std::string RegionTable::memberName(unsigned region, const std::string& member) const {
  const Region& outer = regions_[region];
  return joinPath(outer.isObject() ? outer.name : outer.name + "[]", member);
}

} // namespace kiln::translator
