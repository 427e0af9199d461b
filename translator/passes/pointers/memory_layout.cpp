//   int x[2], y[2], z[2];                 uchar frame[16];    // x at 0, y at 8
//   int* p = c ? x : y;             =>    int z[2];
//
// Variables that one pointer may reach are merged by union-find, so an access through it needs an
// offset but no branch. Each region of host memory is an array of its own.
#include "passes/pointers/memory_layout.hpp"

#include "analysis/constant_data.hpp"
#include "model/refusal.hpp"
#include "passes/support/parameters.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Endian.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using Kind = Object::Kind;

// The kernel's own arrays share one tag, with the array's number in the next 16 bits.
constexpr std::uint64_t ownTag = 1;
constexpr std::uint64_t symbolTag = 2;
constexpr unsigned arrayShift = 32;
/// Even, as an odd member-function pointer would mean a virtual one.
constexpr std::uint64_t symbolSpacing = 1U << 16;

std::uint64_t ownAddress(unsigned array) {
  return (ownTag << detail::addressTagShift) + (std::uint64_t{array} << arrayShift);
}

bool isOwn(const Array& array) {
  return array.space == Space::Private || array.space == Space::Table ||
         array.space == Space::GroupScratch;
}

std::string nameOfVariable(const Value& variable) {
  if (isa<AllocaInst>(variable))
    return sourceName(variable).empty() ? "scratch" : sourceName(variable).str();
  const std::string symbol = demangle(variable.getName());
  if (symbol.starts_with("vtable for")) return "vtable";
  if (symbol.starts_with(".str")) return "text";
  return symbol.substr(symbol.find_last_of(":.") + 1);
}

std::pair<std::uint64_t, Align> extentOf(const Value& variable, const DataLayout& layout) {
  if (const auto* local = dyn_cast<AllocaInst>(&variable))
    return {local->getAllocationSize(layout).value_or(TypeSize::getZero()), local->getAlign()};
  return {layout.getTypeAllocSize(cast<GlobalVariable>(variable).getValueType()),
          variable.getPointerAlignment(layout)};
}

} // namespace

MemoryLayout::MemoryLayout(LoweredVariant& variant, PointsTo& pointsTo)
    : variant_(variant), pointsTo_(pointsTo), regions_(pointsTo.objects().regions()) {
  DenseSet<unsigned> joinedPools;
  for (Instruction& instruction : instructions(*variant.function)) {
    if (!instruction.getType()->isPointerTy()) continue;
    std::map<Kind, Value*> first;
    for (const Target& target : pointsTo.of(instruction)) {
      const Object& object = pointsTo[target];
      if (object.kind != Kind::Private && object.kind != Kind::Table) continue;
      const bool isNew = joinedPools.insert(target.object).second;
      for (Value* variable : ArrayRef(object.values).take_front(isNew ? object.values.size() : 1)) {
        sharing_.unionSets(first.try_emplace(object.kind, variable).first->second, variable);
      }
    }
  }
}

unsigned MemoryLayout::add(Array array) {
  const auto index = static_cast<unsigned>(variant_.arrays.size());
  if (index >> (detail::addressTagShift - arrayShift) != 0)
    throw Refusal(Problem::TooLarge, "this kernel");
  array.placeholder = makePlaceholder(
      *variant_.function, PointerType::getUnqual(variant_.function->getContext()), index);
  variant_.arrays.push_back(std::move(array));
  return index;
}

std::optional<unsigned> MemoryLayout::arrayOf(const Target& target) {
  const Object& object = pointsTo_[target];
  switch (object.kind) {
  case Kind::Private:
  case Kind::Table: return placeOf(*object.values[0]).first;
  case Kind::Region: return arrayOfRegion(object.region);
  case Kind::Report:
  case Kind::GroupFlag: return arrayOfBuiltin(object.kind);
  case Kind::GroupScratch: return arrayOfScratch();
  default: return std::nullopt;
  }
}

std::pair<unsigned, std::uint64_t> MemoryLayout::placeOf(Value& variable) {
  if (const auto known = places_.find(&variable); known != places_.end()) return known->second;
  SmallVector<Value*> members{&variable};
  if (const auto leader = sharing_.findLeader(&variable); leader != sharing_.member_end())
    members.assign(leader, sharing_.member_end());

  Array array;
  array.space = isa<AllocaInst>(variable) ? Space::Private : Space::Table;
  array.name = members.size() == 1             ? nameOfVariable(variable)
               : array.space == Space::Private ? "frame"
                                               : "tables";
  const auto index = static_cast<unsigned>(variant_.arrays.size());
  for (Value* member : members) {
    const auto [size, declared] = extentOf(*member, variant_.function->getDataLayout());
    // A packed variable starts at a whole word too, so that its members' offsets tell their
    // alignment.
    const Align alignment = std::max(declared, Align(pointerSize));
    places_[member] = {index, alignTo(array.size, alignment)};
    array.size = places_[member].second + std::max<std::uint64_t>(size, 1);
    array.alignment = std::max(array.alignment, alignment.value());
    if (auto* table = dyn_cast<GlobalVariable>(member)) tables_.push_back(table);
  }
  add(std::move(array));
  return places_[&variable];
}

unsigned MemoryLayout::arrayOfRegion(unsigned index) {
  if (const auto known = arrays_.find({Kind::Region, index}); known != arrays_.end())
    return known->second;
  const Region& region = regions_[index];
  Array array;
  array.name = region.name.empty() ? "self" : region.name;
  array.region = static_cast<int>(index);
  array.isRaw = region.isRawArray();
  array.space = region.slot.source == detail::Source::Local      ? Space::Local
                : region.slot.isConstantView && !region.isFamily ? Space::ConstantView
                                                                 : Space::Global;
  array.isUnsigned = all_of(region.slot.element->members,
                            [](const Shape::Member& member) { return member.isUnsigned; });
  return arrays_[{Kind::Region, index}] = add(std::move(array));
}

unsigned MemoryLayout::arrayOfBuiltin(Kind kind) {
  if (const auto known = arrays_.find({kind, 0}); known != arrays_.end()) return known->second;
  Array array;
  array.name = kind == Kind::Report ? "report" : "group_failed";
  array.space = kind == Kind::Report ? Space::Global : Space::GroupFlag;
  array.size = array.alignment = sizeof(std::uint32_t);
  return arrays_[{kind, 0}] = add(std::move(array));
}

/// The group functions take turns, so they share one array that is large enough for each.
unsigned MemoryLayout::arrayOfScratch() {
  const std::pair key(Kind::GroupScratch, 0U);
  if (const auto known = arrays_.find(key); known != arrays_.end()) return known->second;
  Array array;
  array.name = "group_scratch";
  array.space = Space::GroupScratch;
  for (const CallInst* call : callsOf(*variant_.function, groupScratchFunction))
    array.size = std::max(array.size, cast<ConstantInt>(call->getArgOperand(0))->getZExtValue());
  return arrays_[key] = add(std::move(array));
}

Value* MemoryLayout::addressOfRegion(unsigned region) {
  const std::string& name = regions_[region].name;
  return scalarParameter(variant_, {detail::ArgumentKind::Address, region, 0, 0},
                         Type::getInt64Ty(variant_.function->getContext()),
                         (name.empty() ? "self" : name) + "_address", true);
}

Value* MemoryLayout::lengthOfRegion(unsigned region) {
  return scalarParameter(variant_, {detail::ArgumentKind::Length, region, 0, 0},
                         Type::getInt64Ty(variant_.function->getContext()),
                         regions_[region].name + "_length", true);
}

Value* MemoryLayout::addressOfArray(unsigned array) {
  const int region = variant_.arrays[array].region;
  return region >= 0 ? addressOfRegion(region)
                     : ConstantInt::get(Type::getInt64Ty(variant_.function->getContext()),
                                        ownAddress(array));
}

std::uint64_t MemoryLayout::addressOfVariable(Value& variable) {
  const auto* global = dyn_cast<GlobalVariable>(&variable);
  if (isa<AllocaInst>(variable) || (global && global->hasInitializer())) {
    const auto [array, offset] = placeOf(variable);
    return ownAddress(array) + offset;
  }
  const unsigned number = symbols_.try_emplace(&variable, symbols_.size()).first->second;
  return (symbolTag << detail::addressTagShift) + number * symbolSpacing;
}

Value* MemoryLayout::contains(Builder& builder, unsigned array, Value* address) {
  const unsigned shift = isOwn(variant_.arrays[array]) ? arrayShift : detail::addressTagShift;
  return builder.CreateICmpEQ(builder.CreateLShr(address, shift),
                              builder.CreateLShr(addressOfArray(array), shift));
}

void MemoryLayout::finishTables() {
  // The list grows as pointers lead to further tables.
  for (std::size_t next = 0; next < tables_.size(); ++next) { // NOLINT(modernize-loop-convert)
    ConstantData data = ConstantData::of(*tables_[next]);
    for (const ConstantData::Pointer& pointer : data.pointers) {
      if (pointsTo_[pointsTo_.objects().start(*pointer.target)].kind == Kind::Region)
        throw unexpected(*tables_[next]);
      support::endian::write64le(&data.bytes[pointer.position],
                                 addressOfVariable(*pointer.target) + pointer.offset);
    }
    const auto [index, offset] = places_[tables_[next]];
    Array& array = variant_.arrays[index];
    array.bytes.resize(array.size);
    array.bytes.replace(offset, data.bytes.size(), data.bytes);
  }
}

} // namespace kiln::translator
