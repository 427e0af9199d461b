#include "frontend/describe_layout.hpp"

#include "frontend/find_kernels.hpp"

#include <clang/AST/RecordLayout.h>

namespace kiln::translator {

using namespace clang;

ClassLayout describeLayout(const CXXRecordDecl& record) {
  const ASTContext& context = record.getASTContext();
  const NamedDecl* alias = record.getTypedefNameForAnonDecl();
  ClassLayout layout;
  layout.name = (alias ? *alias : cast<NamedDecl>(record)).getNameAsString();
  layout.location = presumedLocation(record.getLocation(), context.getSourceManager());
  layout.size = context.getASTRecordLayout(&record).getSize().getQuantity();
  for (const FieldDecl* field : record.fields()) {
    const QualType type = field->getType();
    const IdentifierInfo* name = field->getIdentifier();
    if (!name || name->isPoisoned() || field->isBitField() || field->isZeroSize(context) ||
        type->isReferenceType() || type->isIncompleteType())
      continue;
    layout.fields.push_back({name->getName().str(),
                             context.getFieldOffset(field) / context.getCharWidth(),
                             context.getTypeSize(type) / context.getCharWidth()});
  }
  return layout;
}

} // namespace kiln::translator
