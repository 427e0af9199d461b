#include "frontend/type_walk.hpp"

#include "compat/clang.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>

namespace kiln::translator {
namespace {

using namespace clang;

class Walk {
public:
  Walk(TypeParts& parts, bool intoData) : parts_(parts), intoData_(intoData) {}

  void type(QualType qualified) {
    const Type* plain = qualified.getCanonicalType()->getBaseElementTypeUnsafe();
    if (const TagDecl* declaration = plain->getAsTagDecl()) return tag(*declaration);
    if (const auto* member = dyn_cast<MemberPointerType>(plain))
      type(compat::typeOf(*member->getMostRecentCXXRecordDecl()));
    if (!plain->getPointeeType().isNull()) return type(plain->getPointeeType());
    if (const auto* function = dyn_cast<FunctionProtoType>(plain)) {
      type(function->getReturnType());
      for (const QualType parameter : function->param_types()) type(parameter);
    }
  }

  void name(const Decl& declaration) {
    if (const auto* record = dyn_cast<TagDecl>(&declaration)) return tag(*record);
    if (const auto* instance = dyn_cast<VarTemplateSpecializationDecl>(&declaration))
      arguments(instance->getTemplateArgs().asArray());
    const auto* function = dyn_cast<FunctionDecl>(&declaration);
    if (function)
      for (const ParmVarDecl* parameter : function->parameters()) type(parameter->getType());
    scope(function ? *function : *declaration.getDeclContext());
  }

private:
  void tag(const TagDecl& declaration) {
    if (!parts_.tags.insert(&declaration)) return;
    if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&declaration))
      arguments(instance->getTemplateArgs().asArray());
    scope(*declaration.getDeclContext());

    const auto* record = dyn_cast<CXXRecordDecl>(&declaration);
    if (!intoData_ || !record || !record->hasDefinition()) return;
    if (record->isLambda())
      if (const auto* variable =
              dyn_cast_or_null<VarTemplateSpecializationDecl>(record->getLambdaContextDecl()))
        arguments(variable->getTemplateArgs().asArray());
    for (const CXXBaseSpecifier& base : record->bases()) type(base.getType());
    for (const FieldDecl* field : record->fields()) type(field->getType());
  }

  void scope(const DeclContext& context) {
    if (context.isFileContext()) return;
    if (const auto* function = dyn_cast<FunctionDecl>(&context))
      if (const TemplateArgumentList* list = function->getTemplateSpecializationArgs())
        arguments(list->asArray());
    // What encloses a type lends it a name, but no data.
    if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&context))
      arguments(instance->getTemplateArgs().asArray());
    if (const auto* outer = dyn_cast<TagDecl>(&context); outer && !intoData_)
      parts_.tags.insert(outer);
    scope(*context.getParent());
  }

  void arguments(ArrayRef<TemplateArgument> list) {
    for (const TemplateArgument& argument : list) {
      switch (argument.getKind()) {
      case TemplateArgument::Type: type(argument.getAsType()); break;
      case TemplateArgument::Pack: arguments(argument.getPackAsArray()); break;
      case TemplateArgument::Integral: type(argument.getIntegralType()); break;
      case TemplateArgument::Declaration: type(argument.getAsDecl()->getType()); break;
      case TemplateArgument::NullPtr:
        parts_.hasNullPointerArgument |= argument.getNullPtrType()->isNullPtrType();
        break;
      default: break;
      }
    }
  }

  TypeParts& parts_;
  bool intoData_;
};

} // namespace

void collectNameParts(QualType type, TypeParts& parts) { Walk(parts, false).type(type); }

void collectNameParts(const Decl& declaration, TypeParts& parts) {
  Walk(parts, false).name(declaration);
}

void collectNameAndDataParts(QualType type, TypeParts& parts) { Walk(parts, true).type(type); }

bool hasQualifiedName(const TagDecl& tag) {
  if (!tag.hasNameForLinkage()) return false;
  const DeclContext* scope = tag.getDeclContext()->getRedeclContext();
  if (const auto* outer = dyn_cast<TagDecl>(scope)) return hasQualifiedName(*outer);
  return scope->isFileContext();
}

} // namespace kiln::translator
