// On a device a pointer is an address: a tag that names an array, above an offset. Two views of one
// host array have different tags, so they would compare differently than on the host. The addresses
// of a *located* region hold the host's address under the tag, and this pass drops the tag wherever
// the difference could show:
//
//   a.data() < b.data()          =>    untag(a.data()) < untag(b.data())
//   (uintptr_t)a.data() % 64     =>    untag(a.data()) % 64
//
// A *cast address* is an integer computed from a pointer to host memory. It keeps its tag where it
// may become a pointer again, and its other users get a copy computed without tags.
#include "passes/pointers/host_addresses.hpp"

#include "analysis/common_base.hpp"
#include "passes/support/markers.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::Source;
using Kind = Object::Kind;
using RegionSet = SmallSetVector<unsigned, 4>;

/// Whether the region may be part of a larger array, as a span's or a reference's may. A string has
/// the same source as a span, but a `count` of 1 for its terminator.
bool isView(const Region& region) {
  return region.slot.source == Source::Pointer || region.slot.isRaw() ||
         (region.slot.source == Source::PointerAndCount && region.slot.count == 0);
}

/// The pointer that a value is, or is the whole address of; otherwise null.
Value* asPointer(Value* value) {
  if (auto* cast = dyn_cast<PtrToIntInst>(value); cast && cast->getType()->isIntegerTy(64))
    return cast->getPointerOperand();
  return value->getType()->isPointerTy() ? value : nullptr;
}

/// Gives the host's address if this one is located, and otherwise leaves it. No address that is
/// left can equal one of the host's, as its tag makes it larger.
Value* withoutTag(Builder& builder, Value* address) {
  static_assert(detail::locatedAddressBit == std::uint64_t{1} << 63);
  if (address->getType()->isPointerTy())
    address = builder.CreatePtrToInt(address, builder.getInt64Ty());
  if (!address->getType()->isIntegerTy(64)) return address;
  return builder.CreateSelect(builder.CreateIsNeg(address),
                              builder.CreateAnd(address, detail::addressOffsetMask), address);
}

class Rewriter {
public:
  Rewriter(LoweredVariant& variant, PointsTo& pointsTo, Faults& faults)
      : variant_(variant), pointsTo_(pointsTo), faults_(faults),
        regions_(pointsTo.objects().regions()), dominators_(*variant.function) {}

  bool run() {
    const std::vector<Instruction*> original = instructionsOf<Instruction>(*variant_.function);
    findCastAddresses(original);
    for (Instruction* instruction : original) {
      if (instruction->hasMetadata(deviceAddressMetadata)) continue;
      if (relatesOperands(*instruction) && all_of(instruction->operand_values(), asPointer))
        relatePointers(*instruction);
      else if (!castAddresses_.contains(instruction) && !needsTag(*instruction))
        untagOperands(*instruction);
      // Aligning an address by a mask must select the same element as on the host.
      else if (instruction->getOpcode() == Instruction::And)
        locate(*instruction);
    }
    return changed_;
  }

private:
  RegionSet hostRegionsOf(Value& value) {
    RegionSet found;
    for (const Target& target : pointsTo_.of(value))
      if (const Object& object = pointsTo_[target];
          object.kind == Kind::Region && regions_[object.region].slot.source != Source::Local)
        found.insert(object.region);
    return found;
  }

  void locate(Value& value) {
    for (const unsigned region : hostRegionsOf(value)) variant_.use(region).located = true;
  }

  void relatePointers(Instruction& relation) {
    Value& left = *asPointer(relation.getOperand(0));
    Value& right = *asPointer(relation.getOperand(1));
    refuseViewOfTable(relation, left, right);
    refuseViewOfTable(relation, right, left);
    if (!mayDifferFromHost(relation, left, right)) return;
    Builder builder(&relation);
    for (Use& operand : relation.operands()) {
      locate(*operand);
      operand = hostAddressOf(builder, *asPointer(operand), relation);
    }
    changed_ = true;
  }

  /// A pointer that has moved along a raw array is given as its start's address plus the distance.
  /// That is linear, so a loop from one iterator to another has a count, and the array has bounds.
  Value* hostAddressOf(Builder& builder, Value& pointer, const Instruction& user) {
    SmallVector<const Value*> bases;
    getUnderlyingObjects(&pointer, bases, nullptr, 0);
    auto* base = bases.size() == 1 ? dyn_cast<LoadInst>(const_cast<Value*>(bases[0])) : nullptr;
    const RegionSet regions = hostRegionsOf(pointer);
    if (!base || base == &pointer || regions.size() != 1 || !regions_[regions[0]].isRawArray() ||
        regions_[regions[0]].isFamily || !dominators_.dominates(base, &user))
      return withoutTag(builder, &pointer);
    Value* distance = builder.CreatePtrDiff(builder.getInt8Ty(), &pointer, base);
    return builder.CreateNSWAdd(withoutTag(builder, base), distance);
  }

  bool mayDifferFromHost(const Instruction& relation, Value& left, Value& right) {
    RegionSet all = hostRegionsOf(left);
    const RegionSet others = hostRegionsOf(right);
    if (all.empty() || others.empty()) return false;
    all.set_union(others);
    const bool hasFamily = any_of(all, [&](unsigned index) { return regions_[index].isFamily; });
    if (all.size() == 1 && !hasFamily) return false;
    // Whole arrays are identical or disjoint, so equality and differences need no host addresses.
    // Their order is unspecified in C++, but is made the host's too, except in a family: locating
    // one would keep its arrays as far apart as they are on the host.
    const auto* comparison = dyn_cast<ICmpInst>(&relation);
    const bool isOrder = comparison && comparison->isRelational() && !hasFamily;
    return (isOrder || any_of(all, [&](unsigned index) { return isView(regions_[index]); })) &&
           !haveCommonBase(left, right, pointsTo_, dominators_);
  }

  /// Refuses to compare a named constant table with a view of constants. The view may be of the
  /// host's copy of that table, and the kernel has its own.
  void refuseViewOfTable(const Instruction& relation, Value& table, Value& view) {
    const auto isNamedTable = [&](const Target& target) {
      return pointsTo_[target].kind == Kind::Table &&
             !pointsTo_[target].values[0]->getName().contains('.'); // As literals have.
    };
    const auto isConstView = [&](const Target& target) {
      const Object& object = pointsTo_[target];
      return object.kind == Kind::Region && isView(regions_[object.region]) &&
             regions_[object.region].slot.isConst;
    };
    const Targets tables = pointsTo_.of(table);
    const Targets views = pointsTo_.of(view);
    if (tables.empty() || views.empty() || !all_of(tables, isNamedTable) ||
        !all_of(views, isConstView))
      return;
    const std::string subject = "a comparison of the addresses of " +
                                quote(regions_[pointsTo_[*views.begin()].region].name) +
                                " and the constant " +
                                quote(demangle(pointsTo_[*tables.begin()].values[0]->getName()));
    faults_.push_back(faultAt(relation, Problem::Unsupported, subject, Advice::CaptureConstant));
  }

  /// Whether it reads a container's pointer as an integer, as `memcpy` from a span would.
  bool loadsAddress(Instruction& instruction) {
    const auto isSlot = [&](const Target& place) {
      const Object& object = pointsTo_[place];
      if (object.kind != Kind::Region || !regions_[object.region].isSingleObject() ||
          !place.isExact())
        return false;
      const std::vector<SlotHit> hits = regions_.slotsAt(object.region, place, pointerSize, true);
      return hits.size() == 1 && hits[0].isWhole;
    };
    return isa<LoadInst>(instruction) && instruction.getType()->isIntegerTy(64) &&
           all_of(pointsTo_.of(*instruction.getOperand(0)), isSlot);
  }

  /// Finds the integers that are made from the host's pointers, and could become pointers again.
  void findCastAddresses(ArrayRef<Instruction*> original) {
    for (Instruction* instruction : original) {
      if (hostRegionsOf(*instruction).empty()) continue;
      makesPointers_ |= isa<IntToPtrInst>(instruction);
      if (isa<PtrToIntInst>(instruction) || loadsAddress(*instruction))
        castAddresses_.insert(instruction);
    }
    for (std::size_t next = 0; next < castAddresses_.size(); ++next)
      for (User* user : castAddresses_[next]->users())
        if (isa<BinaryOperator, CastInst, PHINode, SelectInst, FreezeInst>(user) &&
            user->getType()->isIntegerTy() && !hostRegionsOf(*user).empty() &&
            !cast<Instruction>(user)->hasMetadata(deviceAddressMetadata))
          castAddresses_.insert(user);
  }

  /// Whether a pointer may be made from what the instruction is given.
  bool needsTag(Instruction& instruction) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    if (!store) return isa<IntToPtrInst>(instruction);
    return (makesPointers_ || !accessesNumber(*store)) &&
           any_of(pointsTo_.of(*store->getPointerOperand()),
                  [&](const Target& target) { return pointsTo_[target].kind == Kind::Private; });
  }

  void untagOperands(Instruction& user) {
    const auto isCastAddress = [&](Value* operand) { return castAddresses_.contains(operand); };
    if (none_of(user.operand_values(), isCastAddress)) return;
    for (Use& operand : user.operands()) {
      if (isCastAddress(operand)) {
        operand = untaggedCopy(cast<Instruction>(*operand));
      } else if (relatesOperands(user) && !hostRegionsOf(*operand).empty()) {
        Builder builder(&user);
        locate(*operand); // An address that has been through memory.
        operand = withoutTag(builder, operand);
      }
    }
    changed_ = true;
  }

  /// Recomputes a cast address without tags. The original stays, as it may become a pointer again.
  Value* untaggedCopy(Instruction& number) {
    if (Value* known = untaggedCopies_.lookup(&number)) return known;
    Builder builder(&number);
    Instruction* copy = builder.Insert(number.clone(), number.getName());
    if (isa<PtrToIntInst, LoadInst>(number)) {
      locate(number);
      return untaggedCopies_[&number] = withoutTag(builder, copy);
    }
    untaggedCopies_[&number] = copy;
    untagOperands(*copy);
    return copy;
  }

  LoweredVariant& variant_;
  PointsTo& pointsTo_;
  Faults& faults_;
  const RegionTable& regions_;
  DominatorTree dominators_;
  SetVector<Value*> castAddresses_;
  DenseMap<const Value*, Value*> untaggedCopies_;
  bool makesPointers_ = false;
  bool changed_ = false;
};

} // namespace

bool useHostAddresses(LoweredVariant& variant, PointsTo& pointsTo, Faults& faults) {
  return Rewriter(variant, pointsTo, faults).run();
}

} // namespace kiln::translator
