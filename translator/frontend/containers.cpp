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

struct Recipe {
  StringRef space;
  StringRef name;
  Source source;
  StringRef pointer;
  StringRef extent;
  std::uint64_t count;
};

// The standard library's field names are libstdc++'s.
constexpr Recipe recipes[] = {
    // NOLINT(*-avoid-c-arrays)
    {"std", "vector", Source::PointerPair, "_M_start", "_M_finish", 0},
    {"std", "span", Source::PointerAndCount, "_M_ptr", "_M_extent_value", 0},
    {"std", "basic_string", Source::PointerAndCount, "_M_p", "_M_string_length", 1},
    {"std", "basic_string_view", Source::PointerAndCount, "_M_str", "_M_len", 0},
    {"std", "initializer_list", Source::PointerAndCount, "_M_array", "_M_len", 0},
    {"std", "valarray", Source::PointerAndCount, "_M_data", "_M_size", 0},
    {"std", "reference_wrapper", Source::Pointer, "_M_data", "", 1},
    {"std", "unique_ptr", Source::Pointer, "_M_head_impl", "", 1},
    {"std::ranges", "ref_view", Source::Pointer, "_M_r", "", 1},
    {"kiln", "Buffer", Source::Buffer, "handle_", "size_", 0},
    {"kiln", "Local", Source::Local, "handle_", "size_", 0},
    {"kiln", "Constant", Source::PointerAndCount, "data_", "size_", 0},
};

bool ownsOneObject(const TemplateArgumentList& arguments) {
  const CXXRecordDecl* deleter = arguments[1].getAsType()->getAsCXXRecordDecl();
  return !arguments[0].getAsType()->isArrayType() && deleter && deleter->isInStdNamespace();
}

/// Its iterators are a word pointer and a bit number; all of its storage counts as the extent.
std::optional<Container> bitVector(const CXXRecordDecl& record, const Field& start,
                                   const Field& finish) {
  const auto end = findField(&record, "_M_end_of_storage");
  if (!end || !end->type->isPointerType()) return std::nullopt;
  Slot slot;
  slot.kind = Slot::Kind::Region;
  slot.source = Source::PointerPair;
  slot.pointerOffsets = {start.offset, finish.offset, end->offset};
  slot.extentOffset = end->offset;
  slot.isBitVector = true;
  return Container{slot, end->type->getPointeeType()};
}

std::optional<Container> follow(const Recipe& recipe,
                                const ClassTemplateSpecializationDecl& record) {
  const TemplateArgumentList& arguments = record.getTemplateArgs();
  const auto pointer = findField(&record, recipe.pointer);
  const auto extent = recipe.extent.empty() ? std::nullopt : findField(&record, recipe.extent);
  if (!pointer || (recipe.name == "unique_ptr" && !ownsOneObject(arguments))) return std::nullopt;
  if (recipe.name == "vector" && extent && arguments[0].getAsType()->isBooleanType())
    return bitVector(record, *pointer, *extent);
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
  if (recipe.source == Source::PointerPair) {
    slot.pointerOffsets.push_back(slot.extentOffset);
    if (const auto end = findField(&record, "_M_end_of_storage"))
      slot.pointerOffsets.push_back(end->offset);
  }
  const bool isHandle = recipe.source == Source::Buffer || recipe.source == Source::Local;
  return Container{slot, isHandle ? arguments[0].getAsType() : pointer->type->getPointeeType()};
}

} // namespace

std::optional<Container> recogniseContainer(const CXXRecordDecl& record) {
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&record);
  if (!instance) return std::nullopt;
  for (const Recipe& recipe : recipes)
    if (record.getName() == recipe.name && isInNamespace(record, recipe.space))
      return follow(recipe, *instance);
  return std::nullopt;
}

const ConstantArrayType* asStdArray(const CXXRecordDecl* record) {
  if (!record || record->getName() != "array" || !record->isInStdNamespace() ||
      !record->hasDefinition() || record->field_empty())
    return nullptr;
  return record->getASTContext().getAsConstantArrayType(record->field_begin()->getType());
}

} // namespace kiln::translator
