// An array is declared with the type of its accesses if they all have one, and otherwise as bytes:
//
//   accessed as float            =>    float window[4];
//   accessed as float and i32    =>    uchar window[16] __attribute__((aligned(8)));
#include "emit/arrays.hpp"

#include "emit/c_types.hpp"
#include "model/ir.hpp"

#include <llvm/ADT/SetVector.h>

namespace kiln::translator {
namespace {

using namespace llvm;

constexpr std::size_t lineWidth = 96;

bool isShareable(const Array& array) { return array.region >= 0; }

std::string initialiser(const ArraySpelling& table, std::uint64_t count) {
  const std::uint64_t size = table.element->getPrimitiveSizeInBits() / 8;
  std::string bytes = table.array->bytes;
  bytes.resize(count * size);
  const auto* values = cast<Constant>(ConstantDataArray::getRaw(bytes, count, table.element));
  std::string text = "{";
  std::size_t lineStart = 0;
  for (unsigned index = 0; index < count; ++index) {
    if (index == 0 || text.size() - lineStart > lineWidth) {
      text += "\n ";
      lineStart = text.size();
    }
    text += " " + literal(*values->getAggregateElement(index), table.isUnsigned) + ",";
  }
  return text + "\n}";
}

/// A literal for a NaN or an infinity is a call, which no initialiser may hold.
bool holdsOnlyFiniteValues(const Array& table, Type& element) {
  if (table.space != Space::Table || !element.isFloatingPointTy()) return true;
  const std::uint64_t size = element.getPrimitiveSizeInBits() / 8;
  const std::uint64_t count = table.bytes.size() / size;
  const Constant* values =
      ConstantDataArray::getRaw(StringRef(table.bytes).take_front(count * size), count, &element);
  return all_of(seq<unsigned>(count), [&](unsigned index) {
    return cast<ConstantFP>(values->getAggregateElement(index))->getValue().isFinite();
  });
}

} // namespace

std::string ArraySpelling::qualifiers() const {
  switch (array->space) {
  case Space::Private: return "";
  case Space::Table: return "__constant ";
  case Space::Global: return array->isWritten ? "__global " : "__global const ";
  case Space::ConstantView: return "KILN_CONSTANT const ";
  default: return "__local ";
  }
}

std::string ArraySpelling::elementName() const {
  return array->record ? recordName : typeName(*element, isUnsigned);
}

std::string ArraySpelling::recordDefinition() const {
  std::string text = "typedef struct {\n";
  for (const auto& [type, field, fieldName] :
       zip(array->record->elements(), array->fields, fieldNames))
    text += "  " +
            (type->isArrayTy()
                 ? "uchar " + fieldName + "[" + std::to_string(type->getArrayNumElements()) + "]"
                 : typeName(*type, field.isUnsigned) + " " + fieldName) +
            ";\n";
  const std::uint64_t alignment = std::min(array->alignment, groupMemoryAlignment);
  return text + "} __attribute__((aligned(" + std::to_string(alignment) + "))) " + recordName + ";";
}

std::string ArraySpelling::definition() const {
  const std::uint64_t size = element->getPrimitiveSizeInBits() / 8;
  const std::uint64_t count = divideCeil(array->size, size);
  std::string text = qualifiers() + elementName() + " " + name + "[" + std::to_string(count) + "]";
  // Enough for the widest access, and for a narrow atomic, which works on the word around it.
  if (isPunned) text += " __attribute__((aligned(8)))";
  return text + (array->space == Space::Table ? " = " + initialiser(*this, count) : "") + ";";
}

std::vector<ArraySpelling> spellArrays(const LoweredVariant& variant, Namer& namer) {
  DenseMap<const Value*, SmallSetVector<Type*, 2>> types;
  for (const Access& access : accessesOf(*variant.function))
    types[&arrayOfElement(*access.pointer())].insert(access.type);
  SmallSetVector<Type*, 2> sharedTypes;
  for (const Array& array : variant.arrays)
    if (variant.mode != Mode::Plain && isShareable(array))
      sharedTypes.set_union(types[array.placeholder]);

  std::vector<ArraySpelling> spellings;
  for (const Array& array : variant.arrays) {
    const auto& own = types[array.placeholder];
    const bool isTyped = own.size() == 1 && holdsOnlyFiniteValues(array, *own[0]);
    ArraySpelling& spelling = spellings.emplace_back();
    spelling.array = &array;
    spelling.name = namer.unique(array.name);
    spelling.element = isTyped ? own[0] : Type::getInt8Ty(variant.function->getContext());
    spelling.isUnsigned = !isTyped || array.isUnsigned;
    spelling.isPunned =
        !array.record && (!isTyped || (isShareable(array) && sharedTypes.size() > 1));
    if (!array.record) continue;
    spelling.recordName = namer.unique(spelling.name + "_element");
    Namer fieldNamer;
    for (const Array::Field& field : array.fields)
      spelling.fieldNames.push_back(fieldNamer.unique(field.name));
  }
  return spellings;
}

} // namespace kiln::translator
