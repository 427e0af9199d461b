// A target is a strided interval in one object. A set of them is widened when it has too many for
// an object, which makes the analysis terminate:
//
//   offsets 0, 8, 16, ... 88, and then 96    =>    every multiple of 8
#include "analysis/targets.hpp"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace kiln::translator {
namespace {

constexpr long mostTargetsInObject = 12;

} // namespace

bool Target::covers(const Target& other) const {
  if (object != other.object || (isDerived && !other.isDerived)) return false;
  if (isExact()) return other.isExact() && offset == other.offset;
  if (other.stride % stride != 0 || (other.offset - offset) % stride != 0) return false;
  if (begin == 0 && end == unbounded) return true;
  return other.isExact() ? other.offset >= begin && other.offset < end
                         : other.begin >= begin && other.end <= end;
}

bool mayOverlap(const Target& target, std::int64_t size, const Target& other,
                std::int64_t otherSize) {
  const auto first = [](const Target& place) {
    return place.isExact() ? place.offset : place.begin;
  };
  const auto last = [](const Target& place, std::int64_t bytes) {
    return place.isExact() ? place.offset + bytes : place.end;
  };
  if (first(target) >= last(other, otherSize) || first(other) >= last(target, size)) return false;
  const std::int64_t period = std::gcd(target.stride, other.stride);
  if (period == 0) return true;
  const std::int64_t gap = modulo(other.offset - target.offset, period);
  return gap < size || period - gap < otherSize;
}

bool Targets::add(const Target& target) {
  if (llvm::any_of(targets_, [&](const Target& known) { return known.covers(target); }))
    return false;
  Target added = target;
  const auto inObject = [&](const Target& known) { return known.object == target.object; };
  if (llvm::count_if(targets_, inObject) >= mostTargetsInObject) {
    for (const Target& known : llvm::make_filter_range(targets_, inObject)) {
      added.stride = std::gcd(std::gcd(added.stride, known.stride), known.offset - added.offset);
      added.isDerived &= known.isDerived;
    }
    added = {added.object, added.isDerived, modulo(added.offset, added.stride), added.stride};
  }
  llvm::erase_if(targets_, [&](const Target& known) { return added.covers(known); });
  targets_.push_back(added);
  return true;
}

bool Targets::add(const Targets& others) {
  bool grew = false;
  for (const Target& target : others) grew |= add(target);
  return grew;
}

} // namespace kiln::translator
