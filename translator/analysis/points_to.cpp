// An inclusion-based (Andersen-style) analysis that is flow-insensitive and tells offsets apart.
//
//   %v = load ptr %object               the region `values`, a vector, at offset 0
//   %data = load ptr %v                 the region of its elements, at offset 0
//   %p = select %c, %data, %local       those elements, or the alloca %local
//   store %p, %slot                     the cell of %slot gains both targets
//   %q = load ptr %slot                 both again
//
// The instructions are evaluated in reverse post-order until no set grows. Host memory has no
// cells: the front end's shapes say what a load from it gives, and each pointer so followed adds a
// region. A raw pointer gets one only if the kernel accesses memory through it, or compares it with
// a pointer that has one. The analysis then starts again.
#include "analysis/points_to.hpp"

#include "analysis/constant_data.hpp"
#include "model/refusal.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include <numeric>

namespace kiln::translator {
namespace {

using namespace llvm;
using Kind = Object::Kind;

/// If a pointer may point to more variables than this, they are collapsed into one object and the
/// analysis starts again. That bounds the size of each set.
constexpr std::size_t mostVariables = 16;

bool holdsPointers(const Object& object) {
  return object.kind == Kind::Private || object.kind == Kind::Table;
}

/// Whether the call may give a pointer, and is or will be refused.
bool givesUnknownPointer(const CallInst& call) {
  const Type* type = call.getType();
  if (!type->isPointerTy() && !type->isIntegerTy(64) && !type->isAggregateType()) return false;
  const StringRef callee = calleeName(call);
  return callee == unknownFunction || call.hasFnAttr(problemAttribute) ||
         !(callee.empty() || callee.starts_with("kiln") || callee.starts_with("llvm.") ||
           asOpenClCall(call));
}

/// Whether a raw pointer is used as one to a larger class. The rest of that would be taken for more
/// elements, and so its numbers for their pointers.
bool isDowncast(const GetElementPtrInst& step, const Region& region) {
  Type* source = step.getSourceElementType();
  const Shape& element = *region.slot.element;
  return region.slot.isRaw() && !element.slots.empty() && source->isStructTy() &&
         step.getDataLayout().getTypeAllocSize(source) > element.size;
}

} // namespace

bool accessesNumber(const Instruction& access) {
  const MDNode* tag = access.getMetadata(LLVMContext::MD_tbaa);
  const auto* type = tag ? dyn_cast<MDNode>(tag->getOperand(1)) : nullptr;
  const auto* name = type ? dyn_cast<MDString>(type->getOperand(0)) : nullptr;
  return name && name->getString().starts_with("long");
}

PointsTo::PointsTo(Function& function, RegionTable& regions, const DeviceUnit& unit)
    : function_(function) {
  std::vector<Instruction*> order;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
    for (Instruction& instruction : *block) order.push_back(&instruction);

  for (bool converged = false; !converged;) {
    objects_.emplace(regions, unit, collapsed_);
    values_.clear();
    cells_.clear();
    values_[function.getArg(0)].add(objects_->region(RegionTable::kernelObject));
    const std::size_t version = regions.version();
    do converged = !iterate(order) && !seedUnknownPointers(order);
    while (!converged && !collapseLargeSets());
    if (converged) followRawPointers(order);
    converged &= regions.version() == version;
  }
}

void PointsTo::followRawPointers(ArrayRef<Instruction*> order) {
  RegionTable& regions = objects_->regions();
  const std::size_t version = regions.version();
  for (Instruction* instruction : order) {
    const std::optional<Access> access = asAccess(*instruction);
    for (const Target& target : access ? of(*access->pointer()) : Targets()) {
      const Object& object = (*this)[target];
      for (const RawSlot& pointer : object.rawSlots) regions.follow(pointer, false);
      const Region& region = regions[object.region];
      if (object.kind == Kind::Region && region.slot.isRaw() && region.isObject() &&
          target.isExact() &&
          (target.offset < 0 || target.offset + access->size() > region.slot.element->size))
        regions.widen(object.region);
    }
  }
  if (regions.version() != version) return;

  // Nothing is accessed through these, so they become arrays, which will be empty.
  const auto isOnDevice = [&](const Target& target) {
    return !target.isDerived && (*this)[target].kind == Kind::Region;
  };
  for (Instruction* instruction : order) {
    if (!relatesOperands(*instruction)) continue;
    for (const unsigned side : {0U, 1U}) {
      if (none_of(of(*instruction->getOperand(1 - side)), isOnDevice)) continue;
      for (const Target& target : of(*instruction->getOperand(side)))
        for (const RawSlot& pointer :
             target.isDerived ? std::vector<RawSlot>() : (*this)[target].rawSlots)
          regions.follow(pointer, true);
    }
  }
}

Targets PointsTo::of(Value& value) {
  Targets result;
  if (isa<GlobalObject>(value)) {
    result.add(objects_->start(value));
  } else if (const auto* constant = dyn_cast<Constant>(&value)) {
    if (constant->isNullValue() &&
        (value.getType()->isPointerTy() || value.getType()->isIntegerTy(64)))
      result.add(Objects::null());
  } else if (const auto known = values_.find(&value); known != values_.end()) {
    result = known->second;
  }
  return result;
}

bool PointsTo::iterate(ArrayRef<Instruction*> order) {
  bool grew = false;
  for (Instruction* instruction : order) {
    const std::optional<Access> access = asAccess(*instruction);
    if (access && access->stored) grew |= store(*access);
    const Targets result = access && access->reads ? load(of(*access->pointer()), *access->type,
                                                          accessesNumber(*instruction))
                                                   : evaluate(*instruction);
    if (!result.empty()) grew |= values_[instruction].add(result);
  }
  return grew;
}

bool PointsTo::collapseLargeSets() {
  const std::size_t before = collapsed_.size();
  for (Instruction& instruction : instructions(function_)) {
    const auto known = values_.find(&instruction);
    if (known == values_.end() || known->second.size() <= mostVariables) continue;
    SetVector<Value*> variables;
    for (const Target& target : known->second)
      if (const Object& object = (*this)[target]; holdsPointers(object) && !object.isCollapsed)
        variables.insert(object.values[0]);
    if (variables.size() > mostVariables) collapsed_.set_union(variables);
  }
  return collapsed_.size() != before;
}

/// Gives a refused target to each `inttoptr` whose operand has none. Only at the fixed point is it
/// known that the operand will get none.
bool PointsTo::seedUnknownPointers(ArrayRef<Instruction*> order) {
  bool grew = false;
  for (Instruction* instruction : order)
    // A constant is no object's address on the host either, so no valid program follows it.
    if (isa<IntToPtrInst>(instruction) && !isa<Constant>(instruction->getOperand(0)) &&
        of(*instruction->getOperand(0)).empty())
      grew |= values_[instruction].add(
          objects_->refused(Problem::HostPointer, "a pointer made from an integer"));
  return grew;
}

Targets PointsTo::evaluate(Instruction& instruction) {
  Targets result;
  switch (instruction.getOpcode()) {
  case Instruction::Alloca: result.add(objects_->start(instruction)); break;
  case Instruction::GetElementPtr: return evaluateStep(cast<GetElementPtrInst>(instruction));
  case Instruction::PHI: return evaluatePhi(cast<PHINode>(instruction));
  case Instruction::Select:
    result = of(*instruction.getOperand(1));
    result.add(of(*instruction.getOperand(2)));
    break;
  case Instruction::IntToPtr:
    result.add(Objects::null());
    for (Target target : of(*instruction.getOperand(0))) {
      target.isDerived = false;
      result.add(target);
    }
    break;
  case Instruction::PtrToInt:
  case Instruction::BitCast:
  case Instruction::ExtractValue:
  case Instruction::Freeze: return of(*instruction.getOperand(0));
  case Instruction::Call: {
    const StringRef callee = calleeName(cast<CallInst>(instruction));
    if (callee == receiverFunction) return evaluateReceiver(cast<CallInst>(instruction));
    if (callee == reportFunction) result.add(objects_->builtin(Kind::Report));
    if (callee == groupFlagFunction) result.add(objects_->builtin(Kind::GroupFlag));
    if (callee == groupScratchFunction) result.add(objects_->builtin(Kind::GroupScratch));
    if (givesUnknownPointer(cast<CallInst>(instruction)))
      result.add(objects_->refused(Problem::HostPointer, "the result of a call", true));
    break;
  }
  default: return evaluateArithmetic(instruction);
  }
  return result;
}

Targets PointsTo::evaluateStep(GetElementPtrInst& step) {
  Objects::Reach reach{step.isInBounds()};
  if (const MDNode* limit = step.getMetadata(reachMetadata))
    reach.bytes = mdconst::extract<ConstantInt>(limit->getOperand(0))->getSExtValue();
  const DataLayout& layout = step.getDataLayout();
  Targets result;
  for (Target target : of(*step.getPointerOperand())) {
    if (const Object& object = (*this)[target]; object.kind == Kind::Region)
      if (const Region& region = objects_->regions()[object.region]; isDowncast(step, region))
        target = objects_->refused(Problem::HostPointer,
                                   quote(region.name) + ", cast to a larger class,");
    // One index at a time, so that a variable index is bounded by the array that the earlier ones
    // chose.
    Type* outer = nullptr;
    for (auto index = gep_type_begin(step); index != gep_type_end(step); ++index) {
      reach.arrayBytes = outer ? static_cast<std::int64_t>(layout.getTypeAllocSize(outer)) : 0;
      outer = index.getIndexedType();
      const auto* constant = dyn_cast<ConstantInt>(index.getOperand());
      if (StructType* record = index.getStructTypeOrNull()) {
        const auto field = static_cast<unsigned>(constant->getZExtValue());
        target = objects_->advance(
            target,
            static_cast<std::int64_t>(layout.getStructLayout(record)->getElementOffset(field)));
        continue;
      }
      const std::uint64_t size = index.getSequentialElementStride(layout);
      target = constant ? objects_->advance(
                              target, static_cast<std::int64_t>(size * constant->getSExtValue()))
                        : objects_->stride(target, static_cast<std::int64_t>(size), reach);
    }
    result.add(target);
  }
  return result;
}

/// A pointer that a loop advances is treated as one indexed by the trip count.
Targets PointsTo::evaluatePhi(PHINode& phi) {
  Targets starts;
  std::int64_t step = 0;
  for (Value* incoming : phi.incoming_values()) {
    APInt offset(64, 0);
    if (phi.getType()->isPointerTy() &&
        incoming->stripAndAccumulateConstantOffsets(phi.getDataLayout(), offset, true) == &phi)
      step = std::gcd(step, offset.getSExtValue());
    else
      starts.add(of(*incoming));
  }
  if (step == 0) return starts;
  Targets result;
  for (const Target& target : starts) result.add(objects_->stride(target, step, {true}));
  return result;
}

Targets PointsTo::evaluateArithmetic(Instruction& instruction) {
  const unsigned opcode = instruction.getOpcode();
  const bool keepsOffset =
      instruction.isShift() || opcode == Instruction::ZExt || opcode == Instruction::Trunc;
  const bool isDifference = opcode == Instruction::Sub;
  if ((!keepsOffset && !isDifference && opcode != Instruction::Add &&
       !instruction.isBitwiseLogicOp()) ||
      (isDifference && isa<PtrToIntInst>(instruction.getOperand(1))))
    return {};
  Targets result;
  for (Value* operand : ArrayRef(instruction.op_begin(), keepsOffset || isDifference ? 1 : 2))
    for (Target target : of(*operand)) {
      if (target == Objects::null()) continue;
      target.isDerived = true;
      result.add(keepsOffset ? target : objects_->stride(target, 1, {}));
    }
  return result;
}

std::vector<PointsTo::Cell>& PointsTo::cellsOf(const Target& place) {
  const auto [entry, isNew] = cells_.try_emplace(place.object);
  const Object& object = (*this)[place];
  if (!isNew || object.kind != Kind::Table) return entry->second;
  for (Value* table : object.values)
    for (const ConstantData::Pointer& pointer :
         ConstantData::of(*cast<GlobalVariable>(table)).pointers) {
      const Target at =
          objects_->advance(objects_->start(*table), static_cast<std::int64_t>(pointer.position));
      if (entry->second.empty() || entry->second.back().place != at)
        entry->second.push_back({at, pointerSize, {}});
      entry->second.back().value.add(
          objects_->advance(objects_->start(*pointer.target), pointer.offset));
    }
  return entry->second;
}

Targets PointsTo::evaluateReceiver(CallInst& marker) {
  const std::int64_t offset = cast<ConstantInt>(marker.getArgOperand(1))->getSExtValue();
  const Target function = objects_->start(*marker.getArgOperand(2));
  Targets result;
  for (const Target& object : of(*marker.getArgOperand(0))) {
    Targets place;
    place.add(object);
    Targets entries;
    for (const Target& vtable : load(place, *marker.getType()))
      entries.add(objects_->advance(vtable, offset));
    if (is_contained(load(entries, *marker.getType()), function)) result.add(object);
  }
  return result;
}

Targets PointsTo::load(const Targets& places, Type& type, bool isNumber) {
  const bool mayBePointer = type.isPointerTy() || (type.isIntegerTy(64) && !isNumber);
  const auto size = static_cast<std::int64_t>(function_.getDataLayout().getTypeStoreSize(&type));
  Targets found;
  for (const Target& place : places) {
    const Object& object = (*this)[place];
    if (object.kind == Kind::Region) loadFromRegion(place, type, size, found);
    if (object.kind == Kind::Refused && mayBePointer)
      found.add(objects_->refused(object.problem, object.name, true));
    if (!holdsPointers(object)) continue;
    if (mayBePointer) found.add(Objects::null());
    for (const Cell& cell : cellsOf(place))
      if (mayOverlap(place, size, cell.place, cell.size)) found.add(cell.value);
  }
  Targets result;
  for (Target target : found) {
    target.isDerived = !type.isPointerTy() && (target.isDerived || !mayBePointer);
    if (!target.isDerived || target.object != Objects::null().object) result.add(target);
  }
  return result;
}

std::optional<std::pair<GlobalVariable*, std::uint64_t>> PointsTo::vtableAt(const Target& target,
                                                                            std::uint64_t size) {
  const std::vector<SlotHit> hits =
      objects_->regions().slotsAt((*this)[target].region, target, size, false);
  if (hits.size() != 1 || !hits[0].isWhole || hits[0].slot->kind != Slot::Kind::Vtable)
    return std::nullopt;
  GlobalVariable* vtable = function_.getParent()->getNamedGlobal(hits[0].slot->vtable);
  if (!vtable || !vtable->hasInitializer()) return std::nullopt;
  return std::pair(vtable, hits[0].slot->addressPoint);
}

void PointsTo::loadFromRegion(const Target& place, const Type& type, std::uint64_t size,
                              Targets& result) {
  if (type.isFloatingPointTy()) return;
  if (const auto vtable = vtableAt(place, size)) {
    result.add(objects_->advance(objects_->start(*vtable->first),
                                 static_cast<std::int64_t>(vtable->second)));
    return;
  }
  RegionTable& regions = objects_->regions();
  const unsigned region = (*this)[place].region;
  const auto nameOf = [&](const std::string& member) {
    const std::string path = regions.memberName(region, member);
    return path.empty() ? "the kernel function" : quote(path);
  };
  const bool isCopy = regions[region].slot.isScratch;
  const std::vector<SlotHit> hits = regions.slotsAt(region, place, size, !type.isPointerTy());
  if (hits.empty() && type.isPointerTy())
    result.add(objects_->refused(Problem::HostPointer, nameOf(""), isCopy));
  for (const SlotHit& hit : hits) {
    const bool isInLocal = regions[region].slot.source == detail::Source::Local;
    if (hit.slot->kind != Slot::Kind::Region || isInLocal) {
      // Only the host's memory can be searched for the pointers.
      const bool canFollow = hit.slot->isRaw() && !isCopy && !isInLocal &&
                             regions[region].slot.source != detail::Source::Buffer;
      result.add(canFollow
                     ? objects_->unfollowed({region, hit.slot}, nameOf(hit.slot->name))
                     : objects_->refused(Problem::HostPointer, nameOf(hit.slot->name), isCopy));
    } else if (const std::optional<unsigned> child = regions.child(region, hit)) {
      result.add(objects_->region(*child));
    } else {
      result.add(objects_->refused(Problem::RecursiveData, quote(hit.slot->name)));
    }
  }
}

bool PointsTo::store(const Access& access) {
  const Targets value = of(*access.stored);
  if (value.empty()) return false;
  const auto size = static_cast<std::int64_t>(access.size());
  bool grew = false;
  for (const Target& place : of(*access.pointer())) {
    if ((*this)[place].kind != Kind::Private) continue;
    std::vector<Cell>& cells = cellsOf(place);
    const auto same = llvm::find_if(
        cells, [&](const Cell& cell) { return cell.place == place && cell.size == size; });
    grew |=
        (same != cells.end() ? *same : cells.emplace_back(Cell{place, size, {}})).value.add(value);
  }
  return grew;
}

} // namespace kiln::translator
