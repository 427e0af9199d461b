// Load and store vectorisation within a block. It changes no IR, only how that is printed:
//
//   a = points[i].x;    =>    const float2 t = *(__global const float2*)&points[i].x;
//   b = points[i].y;          a = t.x; b = t.y;
#include "emit/vector_accesses.hpp"

#include "emit/arrays.hpp"
#include "model/ir.hpp"

#include <llvm/ADT/MapVector.h>

#include <map>

namespace kiln::translator {
namespace {

using namespace llvm;

/// Keeps the search linear in a long block.
constexpr std::ptrdiff_t longestMove = 400;

bool isSimple(const Access& access) {
  return !access.instruction->isAtomic() && !access.instruction->isVolatile();
}

/// Null for element 0.
const Value* indexOfElement(const Value& pointer) {
  const auto* element = dyn_cast<GetElementPtrInst>(&pointer);
  const auto* known = element ? dyn_cast<Constant>(element->getOperand(1)) : nullptr;
  return !element || (known && known->isNullValue()) ? nullptr : element->getOperand(1);
}

/// Whether the fields from `first` on make an aligned vector of this many components.
bool formsVector(const Array& array, unsigned first, unsigned count, const DataLayout& layout) {
  if (first + count > array.fields.size()) return false;
  Type* type = array.record->getElementType(first);
  const std::uint64_t bytes = count * layout.getTypeStoreSize(type);
  const std::uint64_t offset = layout.getStructLayout(array.record)->getElementOffset(first);
  return (offset | array.alignment) % bytes == 0 &&
         (array.space != Space::Local || bytes <= groupMemoryAlignment) &&
         all_of(seq(first, first + count), [&](unsigned field) {
           return array.record->getElementType(field) == type &&
                  array.fields[field].isUnsigned == array.fields[first].isUnsigned;
         });
}

/// Whether the component can move to the vector's anchor. Only plain variants have records, so
/// other arrays and other fields do not alias it. Even so, a load passes no store to its array, as
/// that may be the anchor of earlier stores. A store passes no store outside its vector, as its
/// value may be a nested load of what that one writes.
bool mayMoveTo(const Instruction& component, const VectorAccess& vector) {
  const Value& pointer = *getLoadStorePointerOperand(&component);
  const bool isStore = isa<StoreInst>(component);
  const Instruction* last = isStore ? vector.anchor : &component;
  std::ptrdiff_t distance = 0;
  for (const Instruction* next = isStore ? &component : vector.anchor; next != last;
       next = next->getNextNode()) {
    if (++distance > longestMove) return false;
    if (!next->mayReadOrWriteMemory() || is_contained(vector.components, next)) continue;
    const Value* other = getLoadStorePointerOperand(next);
    if (!other || next->isVolatile() || (isStore && isa<StoreInst>(next))) return false;
    if (&arrayOfElement(*other) != &arrayOfElement(pointer)) continue;
    if (isStore ? fieldOfElement(*other) == fieldOfElement(pointer) : isa<StoreInst>(next))
      return false;
  }
  return true;
}

} // namespace

VectorAccesses::VectorAccesses(const LoweredVariant& variant) {
  for (const Array& array : variant.arrays)
    if (array.record)
      for (BasicBlock& block : *variant.function) search(block, array);
}

void VectorAccesses::search(BasicBlock& block, const Array& array) {
  // By the element's index and whether they store: the first access of each field.
  MapVector<std::pair<const Value*, unsigned>, std::map<unsigned, const Instruction*>> elements;
  for (Instruction& instruction : block) {
    const std::optional<Access> access = asAccess(instruction);
    if (!access || !isSimple(*access) || &arrayOfElement(*access->pointer()) != array.placeholder)
      continue;
    elements[{indexOfElement(*access->pointer()), access->stored != nullptr}].try_emplace(
        fieldOfElement(*access->pointer()), &instruction);
  }

  const auto isEarlier = [](const Instruction* a, const Instruction* b) {
    return a->comesBefore(b);
  };
  for (const auto& [key, fields] : elements)
    for (const unsigned count : {4U, 2U})
      for (const unsigned first : make_first_range(fields)) {
        VectorAccess vector{};
        for (const unsigned field : seq(first, first + count))
          if (fields.contains(field) && !find(*fields.at(field)))
            vector.components.push_back(fields.at(field));
        if (vector.components.size() != count ||
            !formsVector(array, first, count, block.getDataLayout()))
          continue;
        vector.anchor = key.second ? *max_element(vector.components, isEarlier)
                                   : *min_element(vector.components, isEarlier);
        if (!all_of(vector.components,
                    [&](const Instruction* component) { return mayMoveTo(*component, vector); }))
          continue;
        const VectorAccess& kept = all_.emplace_back(std::move(vector));
        for (const Instruction* component : kept.components) byComponent_[component] = &kept;
      }
}

} // namespace kiln::translator
