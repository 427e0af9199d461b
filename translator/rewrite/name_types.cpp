#include "rewrite/name_types.hpp"

#include "frontend/find_kernels.hpp"
#include "frontend/type_walk.hpp"
#include "rewrite/captures.hpp"

#include <clang/AST/DeclTemplate.h>

namespace kiln::translator {
namespace {

using namespace clang;

bool areOfKinds(ArrayRef<TemplateArgument> list,
                std::initializer_list<TemplateArgument::ArgKind> kinds) {
  return llvm::all_of(list, [&](const TemplateArgument& argument) {
    return argument.getKind() == TemplateArgument::Pack
               ? areOfKinds(argument.getPackAsArray(), kinds)
               : llvm::is_contained(kinds, argument.getKind());
  });
}

/// Those of the declaration and of each template round it.
std::vector<TemplateArgument> argumentsRound(const Decl& instance) {
  std::vector<TemplateArgument> arguments;
  for (const Decl* scope = &instance; !isa<TranslationUnitDecl>(scope);
       scope = cast<Decl>(scope->getDeclContext())) {
    if (const auto* record = dyn_cast<ClassTemplateSpecializationDecl>(scope))
      llvm::append_range(arguments, record->getTemplateInstantiationArgs().asArray());
    if (const auto* record = dyn_cast<CXXRecordDecl>(scope); record && record->isLambda())
      if (const auto* variable =
              dyn_cast_or_null<VarTemplateSpecializationDecl>(record->getLambdaContextDecl()))
        llvm::append_range(arguments, variable->getTemplateInstantiationArgs().asArray());
    const auto* function = dyn_cast<FunctionDecl>(scope);
    if (!function || !function->getPrimaryTemplate()) continue;
    llvm::append_range(arguments, function->getTemplateSpecializationArgs()->asArray());
    // A site has an `auto` parameter's type in place of its template argument.
    if (llvm::any_of(*function->getPrimaryTemplate()->getTemplateParameters(),
                     std::mem_fn(&Decl::isImplicit)))
      for (const ParmVarDecl* parameter : function->parameters())
        arguments.emplace_back(parameter->getType());
  }
  return arguments;
}

std::vector<const CXXRecordDecl*> lambdasInName(QualType type) {
  TypeParts parts;
  collectNameParts(type, parts);
  std::vector<const CXXRecordDecl*> lambdas;
  for (const TagDecl* tag : parts.tags)
    if (const auto* record = dyn_cast<CXXRecordDecl>(tag); record && record->isLambda())
      lambdas.push_back(record);
  return lambdas;
}

} // namespace

void Namings::addType(QualType type, Naming naming) {
  type = type.getCanonicalType();
  const std::vector<const CXXRecordDecl*> lambdas = lambdasInName(type);
  if (lambdas.empty()) return;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record);
  if (naming == Naming::InPlace && !type.isVolatileQualified() && !type.isRestrictQualified()) {
    if (type->isPointerType() || type->isReferenceType()) return addType(type->getPointeeType());
    if (instance && instance->getDeclContext()->getRedeclContext()->isFileContext() &&
        areOfKinds(instance->getTemplateArgs().asArray(), {TemplateArgument::Type}))
      return addArguments(instance->getTemplateArgs().asArray(), naming);
    if (record && (record->isLambda() || canHoldSite(*record))) return addClass(*record, naming);
  }
  for (const CXXRecordDecl* lambda : lambdas) addClass(*lambda, Naming::Wrapped);
}

void Namings::addClass(const CXXRecordDecl& instance, Naming naming) {
  if (!seen_.insert({&instance, naming}).second) return;
  Naming& known = namings_[&classPattern(instance)];
  known = std::max(known, naming);
  addSite(instance, naming);
}

void Namings::addSite(const Decl& instance, Naming naming) {
  addArguments(argumentsRound(instance), naming);
}

void Namings::addArguments(ArrayRef<TemplateArgument> list, Naming naming) {
  for (const TemplateArgument& argument : list) {
    if (argument.getKind() == TemplateArgument::Type) addType(argument.getAsType(), naming);
    if (argument.getKind() == TemplateArgument::Pack)
      addArguments(argument.getPackAsArray(), naming);
    if (argument.getKind() == TemplateArgument::Declaration)
      addType(argument.getAsDecl()->getType(), Naming::Wrapped);
  }
}

/// Editing a library's header would cost every unit much of its second parse.
bool Namings::canHoldSite(const CXXRecordDecl& record) const {
  return record.hasDefinition() && record.getIdentifier() &&
         record.getTemplateSpecializationKind() != TSK_ExplicitSpecialization &&
         isUserCode(classPattern(record).getLocation(), unit_) &&
         areOfKinds(argumentsRound(record), {TemplateArgument::Type, TemplateArgument::Integral});
}

} // namespace kiln::translator
