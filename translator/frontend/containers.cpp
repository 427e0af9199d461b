#include "frontend/containers.hpp"

#include "frontend/find_kernels.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

namespace kiln::translator {
namespace {

using namespace clang;
using detail::Source;

struct Field {
  std::uint64_t offset;
  QualType type;
};

/// Looks through bases and members. Of several fields with one name, a pointer is preferred.
std::optional<Field> findField(const CXXRecordDecl* record, StringRef name) {
  if (!record || !record->hasDefinition()) return std::nullopt;
  const ASTContext& context = record->getASTContext();
  const ASTRecordLayout& layout = context.getASTRecordLayout(record);
  std::optional<Field> best;
  const auto consider = [&](std::optional<Field> found, CharUnits offset) {
    if (found && (!best || (!best->type->isPointerType() && found->type->isPointerType())))
      best = Field{found->offset + offset.getQuantity(), found->type};
  };
  for (const CXXBaseSpecifier& base : record->bases())
    if (const CXXRecordDecl* inner = base.getType()->getAsCXXRecordDecl(); !base.isVirtual())
      consider(findField(inner, name), layout.getBaseClassOffset(inner));
  for (const FieldDecl* field : record->fields())
    consider(field->getName() == name ? Field{0, field->getType()}
                                      : findField(field->getType()->getAsCXXRecordDecl(), name),
             context.toCharUnitsFromBits(static_cast<std::int64_t>(context.getFieldOffset(field))));
  return best;
}

/// The field at the end of names that are joined by dots. libc++ 19 keeps some in a pair with an
/// allocator or a deleter.
std::optional<Field> fieldAt(const CXXRecordDecl& record, StringRef path) {
  if (path.empty()) return std::nullopt;
  const auto [name, rest] = path.split('.');
  const std::optional<Field> outer = findField(&record, name);
  const CXXRecordDecl* holder = outer ? outer->type->getAsCXXRecordDecl() : nullptr;
  const bool isPair = holder && holder->getName() == "__compressed_pair";
  if (rest.empty() && !isPair) return outer;
  std::optional<Field> inner = holder ? fieldAt(*holder, isPair ? "__value_" : rest) : std::nullopt;
  if (inner) inner->offset += outer->offset;
  return inner;
}

struct Recipe {
  StringRef space;
  StringRef name;
  Source source;
  StringRef pointer;
  StringRef extent;
  std::uint64_t count = 0;
  StringRef capacity = "";
};

// A class follows the first recipe whose fields it has.
constexpr Recipe recipes[] = {
    // NOLINT(*-avoid-c-arrays)
    // libstdc++
    {"std", "vector", Source::PointerPair, "_M_start", "_M_finish", 0, "_M_end_of_storage"},
    {"std", "span", Source::PointerAndCount, "_M_ptr", "_M_extent_value"},
    {"std", "basic_string", Source::PointerAndCount, "_M_p", "_M_string_length", 1},
    {"std", "basic_string_view", Source::PointerAndCount, "_M_str", "_M_len"},
    {"std", "initializer_list", Source::PointerAndCount, "_M_array", "_M_len"},
    {"std", "valarray", Source::PointerAndCount, "_M_data", "_M_size"},
    {"std", "reference_wrapper", Source::Pointer, "_M_data", "", 1},
    {"std", "unique_ptr", Source::Pointer, "_M_head_impl", "", 1},
    {"std::ranges", "ref_view", Source::Pointer, "_M_r", "", 1},
    // libc++. The capacities were renamed in release 20.
    {"std", "vector", Source::PointerPair, "__begin_", "__end_", 0, "__cap_"},
    {"std", "vector", Source::PointerPair, "__begin_", "__end_", 0, "__end_cap_"},
    {"std", "vector", Source::PointerAndCount, "__begin_", "__size_", 0, "__cap_"},
    {"std", "vector", Source::PointerAndCount, "__begin_", "__size_", 0, "__cap_alloc_"},
    {"std", "span", Source::PointerAndCount, "__data_", "__size_"},
    {"std", "basic_string", Source::LongString, "__l.__data_", "__l.__size_", 1},
    {"std", "basic_string_view", Source::PointerAndCount, "__data_", "__size_"},
    {"std", "initializer_list", Source::PointerAndCount, "__begin_", "__size_"},
    {"std", "valarray", Source::PointerPair, "__begin_", "__end_"},
    {"std", "reference_wrapper", Source::Pointer, "__f_", "", 1},
    {"std", "unique_ptr", Source::Pointer, "__ptr_", "", 1},
    {"std::ranges", "ref_view", Source::Pointer, "__range_", "", 1},
    // Kiln
    {"kiln", "Buffer", Source::Buffer, "handle_", "size_"},
    {"kiln", "Local", Source::Local, "handle_", "size_"},
    {"kiln", "Constant", Source::PointerAndCount, "data_", "size_"},
};

bool ownsOneObject(const TemplateArgumentList& arguments) {
  const CXXRecordDecl* deleter = arguments[1].getAsType()->getAsCXXRecordDecl();
  return !arguments[0].getAsType()->isArrayType() && deleter && deleter->isInStdNamespace();
}

/// All of its storage counts as the extent. libstdc++ has two iterators, each a word pointer and a
/// bit number, and a pointer to the storage's end. libc++ has a pointer, and counts bits and words.
std::optional<Container> bitVector(Source source, const Field& start, const Field& size,
                                   const Field& capacity) {
  const bool hasIterators = source == Source::PointerPair;
  const QualType pointer = hasIterators ? capacity.type : start.type;
  if (!pointer->isPointerType()) return std::nullopt;
  Slot slot;
  slot.kind = Slot::Kind::Region;
  slot.source = source;
  slot.pointerOffsets = {start.offset};
  if (hasIterators) slot.pointerOffsets = {start.offset, size.offset, capacity.offset};
  slot.extentOffset = capacity.offset;
  slot.isBitVector = true;
  return Container{slot, pointer->getPointeeType(),
                   hasIterators ? size.offset + pointerSize : size.offset};
}

std::optional<Container> follow(const Recipe& recipe,
                                const ClassTemplateSpecializationDecl& record) {
  const TemplateArgumentList& arguments = record.getTemplateArgs();
  const auto pointer = fieldAt(record, recipe.pointer);
  const auto extent = fieldAt(record, recipe.extent);
  const auto capacity = fieldAt(record, recipe.capacity);
  if (!pointer || (!recipe.capacity.empty() && !capacity) ||
      (recipe.name == "unique_ptr" && !ownsOneObject(arguments)))
    return std::nullopt;
  if (extent && capacity && arguments[0].getAsType()->isBooleanType())
    return bitVector(recipe.source, *pointer, *extent, *capacity);
  if (!pointer->type->isPointerType()) return std::nullopt;

  Slot slot;
  slot.kind = Slot::Kind::Region;
  slot.source = recipe.source;
  slot.count = recipe.count;
  slot.pointerOffsets = {pointer->offset};
  slot.isConstantView = recipe.name == "Constant";
  if (extent) {
    slot.extentOffset = extent->offset;
  } else if (recipe.name == "span") {
    slot.source = Source::Pointer;
    slot.count = arguments[1].getAsIntegral().getZExtValue();
  } else if (recipe.source != Source::Pointer) {
    return std::nullopt;
  }
  // libc++'s unstable ABI puts a string's pointer first, and its flag last.
  if (recipe.source == Source::LongString && pointer->offset < slot.extentOffset)
    return std::nullopt;
  if (recipe.source == Source::PointerPair) {
    slot.pointerOffsets.push_back(slot.extentOffset);
    if (capacity) slot.pointerOffsets.push_back(capacity->offset);
  }
  const bool isHandle = recipe.source == Source::Buffer || recipe.source == Source::Local;
  return Container{slot, isHandle ? arguments[0].getAsType() : pointer->type->getPointeeType()};
}

} // namespace

std::optional<Container> recogniseContainer(const CXXRecordDecl& record) {
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&record);
  if (!instance) return std::nullopt;
  for (const Recipe& recipe : recipes) {
    if (record.getName() != recipe.name || !isInNamespace(record, recipe.space)) continue;
    if (std::optional<Container> container = follow(recipe, *instance)) return container;
  }
  return std::nullopt;
}

const ConstantArrayType* asStdArray(const CXXRecordDecl* record) {
  if (!record || record->getName() != "array" || !record->isInStdNamespace() ||
      !record->hasDefinition() || record->field_empty())
    return nullptr;
  return record->getASTContext().getAsConstantArrayType(record->field_begin()->getType());
}

} // namespace kiln::translator
