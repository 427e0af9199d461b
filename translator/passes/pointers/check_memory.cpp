// Refuses accesses by what the points-to analysis says of them. It changes no IR.
//
//   node->next->value     follows a list, whose length only the host knows
//   values.clear();       writes a pointer or size of a host container
//   node.next = &other;   leaves a device's address in the host's memory
#include "passes/pointers/check_memory.hpp"

#include <llvm/ADT/SmallSet.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using Kind = Object::Kind;

class Checker {
public:
  Checker(PointsTo& pointsTo, Faults& faults)
      : pointsTo_(pointsTo), regions_(pointsTo.objects().regions()), faults_(faults) {}

  void check(Instruction& instruction) {
    if (relatesOperands(instruction)) return checkComparison(instruction);
    const std::optional<Access> access = asAccess(instruction);
    if (!access) return;
    const Targets targets = pointsTo_.of(*access->pointer());
    // Data that nests without end has the same fault at every depth.
    const bool isEndless = any_of(targets, [&](const Target& target) {
      return pointsTo_[target].problem == Problem::RecursiveData;
    });
    SmallSet<Problem, 4> seen;
    for (const Target& target : targets) {
      std::optional<Fault> fault = checkAccess(*access, target);
      if (!fault || (isEndless && !fault->isConsequence && !seen.insert(fault->problem).second))
        continue;
      fault->where = instruction.getDebugLoc().get();
      faults_.push_back(std::move(*fault));
    }
  }

private:
  std::optional<Fault> checkAccess(const Access& access, const Target& target) {
    const Object& object = pointsTo_[target];
    if (object.kind == Kind::Refused) {
      const Fault fault{object.problem, object.name, nullptr, object.advice};
      return object.isConsequence ? asConsequence(fault) : fault;
    }
    if (object.kind == Kind::GroupScratch && access.stored && find(*access.stored, false))
      return Fault{Problem::StoredPointer, "the value of a group function"};
    return object.kind == Kind::Region ? checkRegion(access, target, object.region) : std::nullopt;
  }

  [[nodiscard]] std::string nameOf(unsigned region) const {
    return regions_[region].name.empty() ? "'this'" : quote(regions_[region].name);
  }

  /// The value's first target that is a raw host pointer or, without `isHosts`, a device's address.
  /// Targets of integers that are only derived from pointers do not count.
  const Object* find(Value& value, bool isHosts) {
    for (const Target& target : pointsTo_.of(value)) {
      const Object& object = pointsTo_[target];
      if (!target.isDerived && object.kind != Kind::Null && !object.isConsequence &&
          (object.kind == Kind::Refused && object.values.empty()) == isHosts)
        return &object;
    }
    return nullptr;
  }

  /// Refuses to compare a raw host pointer with a device's address, as they differ even for one
  /// object.
  void checkComparison(const Instruction& instruction) {
    for (const unsigned side : {0U, 1U})
      if (const Object* host = find(*instruction.getOperand(side), true);
          host && find(*instruction.getOperand(1 - side), false))
        faults_.push_back(faultAt(instruction, host->problem, host->name));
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
      for (const SlotHit& hit : regions_.slotsAt(index, target, access.size(), false))
        if (hit.slot->kind == Slot::Kind::Region) container = hit.slot;
      if (container)
        return Fault{Problem::ContainerChange,
                     (container->isRaw() ? "reassign " : "resize or reassign ") +
                         quote(regions_.memberName(index, container->name))};
    }
    if (find(*access.stored, false)) return Fault{Problem::StoredPointer, nameOf(index)};
    return std::nullopt;
  }

  PointsTo& pointsTo_;
  const RegionTable& regions_;
  Faults& faults_;
};

} // namespace

void checkMemory(Function& function, PointsTo& pointsTo, Faults& faults) {
  Checker checker(pointsTo, faults);
  for (Instruction& instruction : instructions(function)) checker.check(instruction);
}

} // namespace kiln::translator
