// For `struct Body { float x, y; int id; }`, in a kernel that uses only `y` and `id`:
//
//   *(float*)(bodies + 12 * i + 4)    =>    struct { uchar unused[4]; float y; int id; }* bodies
//                                           bodies[i].y
#include "passes/pointers/record_layout.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;

std::uint64_t sizeOf(const Type& type) { return type.getPrimitiveSizeInBits() / 8; }

/// By offset in the element; empty if some use does not fit.
std::map<std::uint64_t, Type*> usedMembers(const Shape& element, ArrayRef<ArrayUse> uses) {
  const auto size = static_cast<std::int64_t>(element.size);
  std::map<std::uint64_t, Type*> members;
  for (const ArrayUse& use : uses) {
    if (!use.offset || Offset{0, use.offset->terms}.divisor() % size != 0) return {};
    const auto position = static_cast<std::uint64_t>(modulo(use.offset->constant, size));
    if ((position | element.size) % sizeOf(*use.type) != 0 || sizeOf(*use.type) == element.size ||
        members.try_emplace(position, use.type).first->second != use.type)
      return {};
  }
  std::uint64_t end = 0;
  for (const auto& [position, type] : members) {
    if (position < end) return {};
    end = position + sizeOf(*type);
  }
  return members;
}

} // namespace

void chooseRecord(Array& array, const Shape& element, ArrayRef<ArrayUse> uses) {
  const std::map<std::uint64_t, Type*> members = usedMembers(element, uses);
  if (members.empty()) return;
  LLVMContext& context = members.begin()->second->getContext();
  SmallVector<Type*> types;
  std::uint64_t end = 0;
  const auto padTo = [&](std::uint64_t position) {
    if (position == end) return;
    types.push_back(ArrayType::get(Type::getInt8Ty(context), position - end));
    array.fields.push_back({"unused", true});
  };
  for (const auto& [position, type] : members) {
    padTo(position);
    const Shape::Member* member = element.memberAt(position);
    types.push_back(type);
    array.fields.push_back(
        {member ? member->nameAt(position) : "bits", !member || member->isUnsigned});
    end = position + sizeOf(*type);
  }
  padTo(element.size);
  array.record = StructType::get(context, types, /*isPacked=*/true);
  array.alignment = element.alignment;
}

Value* recordMember(Builder& builder, const Array& array, Offset offset) {
  const StructLayout& layout =
      *builder.GetInsertBlock()->getDataLayout().getStructLayout(array.record);
  const auto size = static_cast<std::int64_t>(layout.getSizeInBytes());
  const std::int64_t position = modulo(offset.constant, size);
  offset.constant -= position;
  return builder.CreateGEP(array.record, array.placeholder,
                           {offset.inUnits(builder, size),
                            builder.getInt32(layout.getElementContainingOffset(position))});
}

} // namespace kiln::translator
