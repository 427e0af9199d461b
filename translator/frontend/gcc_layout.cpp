#include "frontend/gcc_layout.hpp"

#include <clang/AST/Attr.h>

namespace kiln::translator {

// Clang has no setter for the verdict. An explicit instantiation may name a private member.
void markAsNotPod(clang::CXXRecordDecl& record);
template <auto Data>
struct DefinitionAccess {
  friend void markAsNotPod(clang::CXXRecordDecl& record) { (record.*Data)().PlainOldData = false; }
};
template struct DefinitionAccess<&clang::CXXRecordDecl::data>;

void layOutAsGccDoes(clang::CXXRecordDecl& record) {
  if (!record.hasDefinition() || !record.isPOD()) return;
  const bool hasOverlappingField = llvm::any_of(record.fields(), [](const clang::FieldDecl* field) {
    return field->hasAttr<clang::NoUniqueAddressAttr>();
  });
  if (!record.isAggregate() || hasOverlappingField) markAsNotPod(record);
}

} // namespace kiln::translator
