#include "passes/check_memory.hpp"

#include "model/refusal.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using Kind = Object::Kind;

class Checker {
public:
  explicit Checker(PointsTo& pointsTo)
      : pointsTo_(pointsTo), regions_(pointsTo.objects().regions()) {}

  std::optional<Fault> check(Instruction& instruction) {
    if (isa<ICmpInst>(instruction) || instruction.getOpcode() == Instruction::Sub)
      return checkComparison(instruction);
    const std::optional<Access> access = asAccess(instruction);
    if (!access) return std::nullopt;
    for (const Target& target : pointsTo_.of(*access->pointer())) {
      const Object& object = pointsTo_[target];
      if (object.kind == Kind::Refused) return Fault{object.problem, object.name};
      if (object.kind == Kind::GroupScratch && access->stored && find(*access->stored, false))
        return Fault{Problem::StoredPointer, "the value of a group function"};
      if (object.kind != Kind::Region) continue;
      if (std::optional<Fault> fault = checkRegion(*access, target, object.region)) return fault;
    }
    return std::nullopt;
  }

private:
  [[nodiscard]] std::string nameOf(unsigned region) const {
    return regions_[region].name.empty() ? "'this'" : quote(regions_[region].name);
  }

  /// The first target that is a pointer of the wanted sort, not an integer computed from one.
  const Object* find(Value& value, bool isHosts) {
    for (const Target& target : pointsTo_.of(value)) {
      const Object& object = pointsTo_[target];
      if (!target.isDerived && object.kind != Kind::Null &&
          (object.kind == Kind::Refused && object.values.empty()) == isHosts)
        return &object;
    }
    return nullptr;
  }

  /// A host pointer and a device's address for the same place differ.
  std::optional<Fault> checkComparison(const Instruction& instruction) {
    for (const unsigned side : {0U, 1U})
      if (const Object* host = find(*instruction.getOperand(side), true);
          host && find(*instruction.getOperand(1 - side), false))
        return Fault{host->problem, host->name};
    return std::nullopt;
  }

  std::optional<Fault> checkRegion(const Access& access, const Target& target, unsigned index) {
    const Region& region = regions_[index];
    if (region.isObject() && target.isExact() &&
        (target.offset < 0 || target.offset + access.size() > region.slot.element->size))
      return Fault{Problem::HostPointer,
                   "the address of " + nameOf(index) + ", used to reach beyond it,"};
    if (!access.stored) return std::nullopt;
    if (region.slot.isBitVector)
      return Fault{Problem::ContainerChange, "write to the std::vector<bool> " + nameOf(index)};

    if (target.isExact() || access.size() == pointerSize) {
      const Slot* container = regions_.sizeFieldAt(index, target, access.size());
      for (const SlotHit& hit : regions_.slotsAt(index, target, access.size()))
        if (hit.slot->kind == Slot::Kind::Region) container = hit.slot;
      if (container)
        return Fault{Problem::ContainerChange,
                     "resize or reassign " + quote(regions_.memberName(index, container->name))};
    }
    if (find(*access.stored, false)) return Fault{Problem::StoredPointer, nameOf(index)};
    return std::nullopt;
  }

  PointsTo& pointsTo_;
  const RegionTable& regions_;
};

} // namespace

void checkMemory(Function& function, PointsTo& pointsTo) {
  Checker checker(pointsTo);
  std::vector<Fault> faults;
  for (Instruction& instruction : instructions(function))
    if (const std::optional<Fault> fault = checker.check(instruction))
      faults.push_back({fault->problem, fault->subject, instruction.getDebugLoc().get()});
  if (!faults.empty()) throw Refusal(std::move(faults));
}

} // namespace kiln::translator
