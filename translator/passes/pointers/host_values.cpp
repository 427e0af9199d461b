//   [&](int i) { out[i] = scale; }
//
// The closure holds pointers to the vector and to `scale`, and the vector one to its elements. None
// of the three objects is copied to the device:
//
//   load closure.out, then its begin pointer    =>    the start of the array `out`
//   load closure.scale, then the float          =>    the parameter `scale`
#include "passes/pointers/host_values.hpp"

#include "passes/support/parameters.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::ArgumentKind;

/// OpenCL promises 1,024 bytes of parameters; this leaves half of them for arrays.
constexpr std::size_t mostScalars = 64;

bool isPlainLoad(const Access& access) {
  return !access.stored && cast<LoadInst>(access.instruction)->isSimple();
}

bool loadsNumber(const Access& access) { return !access.stored && !access.type->isPointerTy(); }

} // namespace

HostValues::HostValues(LoweredVariant& variant, PointsTo& pointsTo, MemoryLayout& layout)
    : variant_(variant), pointsTo_(pointsTo), layout_(layout),
      regions_(pointsTo.objects().regions()) {
  for (const Access& access : accessesOf(*variant.function)) {
    if (!access.stored) continue;
    for (const Target& target : pointsTo.of(*access.pointer())) {
      const Object& object = pointsTo[target];
      if (object.kind != Object::Kind::Region ||
          regions_[object.region].slot.source == detail::Source::Local)
        continue;
      // Code that indexes from one member into the next is common, so array bounds are not trusted.
      const std::pair place(target.isExact() ? target : Target{target.object, false, 0, 1},
                            static_cast<std::int64_t>(access.size()));
      if (!is_contained(writes_[object.region], place)) writes_[object.region].push_back(place);
    }
  }
}

std::optional<HostValues::Pointer> HostValues::pointerAt(const Access& load, const Target& target) {
  const Object& object = pointsTo_[target];
  if (object.kind != Object::Kind::Region || !regions_[object.region].isSingleObject() ||
      !target.isExact() || !isPlainLoad(load) || load.type->isFloatingPointTy())
    return std::nullopt;
  const std::vector<SlotHit> hits =
      regions_.slotsAt(object.region, target, load.size(), loadsNumber(load));
  if (hits.size() != 1 || !hits[0].isWhole || hits[0].slot->kind != Slot::Kind::Region)
    return std::nullopt;
  const std::optional<unsigned> child = regions_.child(object.region, hits[0]);
  if (!child) return std::nullopt;
  // A raw array starts wherever the launch's lowest index leads.
  if (hits[0].pointer == 0 && !regions_[*child].isRawArray()) return Pointer{*child, nullptr};
  constexpr std::array suffixes{"_origin", "_size", "_capacity"};
  const detail::Argument distance{ArgumentKind::Distance, *child,
                                  static_cast<std::uint64_t>(target.offset), 0};
  return Pointer{*child,
                 scalarParameter(variant_, distance, Type::getInt64Ty(load.type->getContext()),
                                 regions_[*child].name + suffixes.at(hits[0].pointer), false)};
}

bool HostValues::isPassedByValue(const Access& load, const Target& target) {
  const unsigned index = pointsTo_[target].region;
  const Region& region = regions_[index];
  const auto isContainer = [](const SlotHit& hit) { return hit.slot->kind == Slot::Kind::Region; };
  if (!region.isSingleObject() || !target.isExact() || !isPlainLoad(load) ||
      any_of(regions_.slotsAt(index, target, load.size(), loadsNumber(load)), isContainer))
    return false;
  if (const Slot* container = regions_.sizeFieldAt(index, target, load.size());
      container && !container->mayHoldCharacters())
    return true;

  // The aliased variants must assume that a write to any region changes this scalar. The exception
  // is the kernel's own copy of a lambda, into which nothing can point.
  const bool isUnaliased = variant_.mode == Mode::Plain || writes_.empty() ||
                           (index == RegionTable::kernelObject && region.slot.element->isClosure);
  const auto overlaps = [&](const auto& write) {
    return mayOverlap(target, static_cast<std::int64_t>(load.size()), write.first, write.second);
  };
  if (!isUnaliased || (writes_.contains(index) && any_of(writes_[index], overlaps))) return false;
  if (scalars_.size() < mostScalars) scalars_.emplace(index, target.offset, load.type);
  return scalars_.contains({index, target.offset, load.type});
}

bool HostValues::isKnown(const Access& load, const Target& target) {
  if (load.stored || pointsTo_[target].kind != Object::Kind::Region) return false;
  return pointerAt(load, target) ||
         (!load.type->isFloatingPointTy() && pointsTo_.vtableAt(target, load.size())) ||
         isPassedByValue(load, target);
}

Value* HostValues::addressOf(Builder& builder, const Pointer& pointer) {
  Value* start = layout_.addressOfRegion(pointer.region);
  if (!pointer.elements) return start;
  return builder.CreateAdd(
      start, builder.CreateNSWMul(pointer.elements,
                                  builder.getInt64(regions_[pointer.region].slot.element->size)));
}

Value* HostValues::valueAt(Builder& builder, const Access& load, const Target& target) {
  if (const std::optional<Pointer> pointer = pointerAt(load, target))
    return addressOf(builder, *pointer);
  if (const auto vtable = pointsTo_.vtableAt(target, load.size());
      vtable && !load.type->isFloatingPointTy())
    return builder.getInt64(layout_.addressOfVariable(*vtable->first) + vtable->second);

  const unsigned region = pointsTo_[target].region;
  const auto offset = static_cast<std::uint64_t>(target.offset);
  const Shape::Member* member = regions_[region].slot.element->memberAt(offset);
  const bool isSize = regions_.sizeFieldAt(region, target, load.size()) != nullptr;
  const std::string name =
      regions_.memberName(region, member ? member->nameAt(offset) : "") + (isSize ? "_size" : "");
  return scalarParameter(variant_, {ArgumentKind::Value, region, offset, 0},
                         load.type->isPointerTy() ? builder.getInt64Ty() : load.type, name,
                         isSize || (member && member->isUnsigned));
}

void HostValues::readFromMemory(const Access& access, const Target& target, Faults& faults) {
  const Object& object = pointsTo_[target];
  if (object.kind != Object::Kind::Region || access.type->isFloatingPointTy() ||
      regions_[object.region].slot.source == detail::Source::Local)
    return;
  for (const SlotHit& hit :
       regions_.slotsAt(object.region, target, access.size(), loadsNumber(access))) {
    const std::optional<unsigned> child =
        hit.slot->kind == Slot::Kind::Region ? regions_.child(object.region, hit) : std::nullopt;
    if (!child) continue;
    if (hit.slot->source != detail::Source::Buffer && hit.slot->source != detail::Source::Local)
      variant_.use(*child).patched = true;
    else if (hit.isWhole)
      faults.push_back(
          faultAt(*access.instruction, Problem::NestedDeviceArray, quote(regions_[*child].name)));
  }
}

} // namespace kiln::translator
