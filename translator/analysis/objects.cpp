// Pointer arithmetic on targets. In a variable of `struct { int id; float weights[4]; }` on the
// host:
//
//   advance(offset 0, by 4)                       =>    offset 4
//   stride(offset 4, by 4, staying in an array)   =>    every multiple of 4 from 4 to 20
//
// In a container of those, offsets are modulo the element's size, so a stride of 20 changes
// nothing.
#include "analysis/objects.hpp"

#include "model/refusal.hpp"

#include <llvm/IR/Instructions.h>

#include <numeric>

namespace kiln::translator {
namespace {

using namespace llvm;

Object ofKind(Object::Kind kind) {
  Object object;
  object.kind = kind;
  return object;
}

} // namespace

Objects::Objects(RegionTable& regions, const DeviceUnit& unit, const SetVector<Value*>& collapsed)
    : regions_(regions), unit_(unit), objects_(1) {
  for (Value* value : collapsed) {
    Target group = builtin(isa<AllocaInst>(value) ? Object::Kind::Private : Object::Kind::Table);
    objects_[group.object].isCollapsed = true;
    objects_[group.object].values.push_back(value);
    group.stride = 1;
    byValue_[value] = group;
  }
}

Target Objects::add(Object object) {
  objects_.push_back(std::move(object));
  return {static_cast<unsigned>(objects_.size() - 1)};
}

Target Objects::start(Value& value) {
  if (const auto known = byValue_.find(&value); known != byValue_.end()) return known->second;
  const auto* global = dyn_cast<GlobalVariable>(&value);
  Object object = ofKind(global                 ? Object::Kind::Table
                         : isa<Function>(value) ? Object::Kind::Function
                                                : Object::Kind::Private);
  object.values = {&value};
  if (global && !global->hasInitializer()) {
    const HostGlobal& host = unit_.hostGlobals.at(global->getName());
    if (!host.problem) return region(regions_.global(host));
    object.kind = Object::Kind::Refused;
    object.problem = *host.problem;
    object.name = quote(host.name);
    object.advice = host.advice;
  }
  return byValue_[&value] = add(std::move(object));
}

Target Objects::region(unsigned index) {
  const auto [entry, isNew] = byKind_.try_emplace({Object::Kind::Region, index});
  if (isNew) {
    entry->second = add(ofKind(Object::Kind::Region));
    objects_.back().region = index;
  }
  return entry->second;
}

Target Objects::builtin(Object::Kind kind) {
  const auto [entry, isNew] = byKind_.try_emplace({kind, 0});
  if (isNew) entry->second = add(ofKind(kind));
  return entry->second;
}

Target Objects::refused(Problem problem, const std::string& name, bool isConsequence) {
  const auto [entry, isNew] = byProblem_.try_emplace({problem, name, isConsequence});
  if (isNew) {
    entry->second = add(ofKind(Object::Kind::Refused));
    objects_.back().problem = problem;
    objects_.back().name = name;
    objects_.back().isConsequence = isConsequence;
  }
  return entry->second;
}

Target Objects::unfollowed(RawSlot pointer, const std::string& name) {
  const Target target = refused(Problem::HostPointer, name);
  if (std::vector<RawSlot>& known = objects_[target.object].rawSlots; !is_contained(known, pointer))
    known.push_back(pointer);
  return target;
}

std::int64_t Objects::period(const Target& target) const {
  const Object& object = (*this)[target];
  if (object.kind != Object::Kind::Region || regions_[object.region].isObject()) return 0;
  return std::max<std::int64_t>(
      static_cast<std::int64_t>(regions_[object.region].slot.element->size), 1);
}

Target Objects::advance(Target target, std::int64_t bytes) const {
  const Object::Kind kind = (*this)[target].kind;
  if (kind != Object::Kind::Private && kind != Object::Kind::Table && kind != Object::Kind::Region)
    return target;
  target.offset += bytes % Target::unbounded;
  if (const std::int64_t wrap = target.isExact() ? period(target) : target.stride)
    target.offset = modulo(target.offset, wrap);
  // `text[40]` has a branch for short strings too, which must not seem to leave the string.
  if (kind == Object::Kind::Region)
    return regions_.charactersAt((*this)[target].region, target).value_or(target);
  return target;
}

Target Objects::stride(Target target, std::int64_t step, Reach reach) {
  const Object& object = (*this)[target];
  const std::int64_t wrap = period(target);
  if (step == 0 || (wrap != 0 && step % wrap == 0) || object.kind == Object::Kind::Null ||
      object.kind == Object::Kind::Refused || object.kind == Object::Kind::Function)
    return target;

  const Region* raw =
      object.kind == Object::Kind::Region && regions_[object.region].slot.isRaw() && wrap == 0
          ? &regions_[object.region]
          : nullptr;
  // Programs walk an array of plain structs through a pointer to the first one's member.
  const bool isPlain = raw && raw->slot.element->slots.empty();
  if (isPlain) {
    reach.bytes = reach.bytes != 0 ? reach.bytes : reach.arrayBytes;
    reach.staysInArray = reach.bytes != 0;
  }

  Target result{target.object, target.isDerived, target.offset, std::gcd(target.stride, step)};
  if (!target.isExact() && reach.staysInArray) {
    result.begin = target.begin;
    result.end = target.end;
  } else if (target.isExact() && reach.bytes != 0 &&
             (wrap == 0 || target.offset + reach.bytes <= wrap)) {
    result.begin = target.offset;
    result.end = target.offset + reach.bytes;
  } else if (target.isExact() && reach.staysInArray && object.kind == Object::Kind::Region) {
    const Region& region = regions_[object.region];
    // The pointer may be one past the end of one array, and also at the start of the next.
    bool inArray = false;
    for (const Shape::Member& member : region.slot.element->members) {
      const auto begin = static_cast<std::int64_t>(member.offset);
      const auto end = begin + static_cast<std::int64_t>(member.size);
      if (member.elementSize == 0 || target.offset < begin || target.offset > end ||
          std::abs(step) < static_cast<std::int64_t>(member.elementSize))
        continue;
      result.begin = inArray ? std::min(result.begin, begin) : begin;
      result.end = inArray ? std::max(result.end, end) : end;
      inArray = true;
    }
    if (!inArray && region.isObject() && !raw &&
        std::abs(step) >= static_cast<std::int64_t>(region.slot.element->size))
      return refused(Problem::HostPointer,
                     "the address of " + quote(region.name) + ", used as an array,");
  }
  if (raw) {
    const auto size = static_cast<std::int64_t>(raw->slot.element->size);
    const bool mayLeave = (result.begin < 0 || result.end > size) &&
                          (isPlain || std::abs(step) >= size || result.end != Target::unbounded);
    if (mayLeave && !regions_.widen(object.region))
      return refused(Problem::HostPointer, quote(raw->name));
  }
  if (wrap != 0 && result.begin == 0 && result.end >= wrap)
    result = {result.object, result.isDerived, result.offset, std::gcd(result.stride, wrap)};
  result.offset = modulo(result.offset, result.stride);
  return result;
}

} // namespace kiln::translator
