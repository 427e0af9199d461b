#include "frontend/find_kernels.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/TypeOrdering.h>
#include <clang/Basic/SourceManager.h>

namespace kiln::translator {
namespace {

using namespace clang;

QualType firstTemplateArgument(const FunctionDecl& function) {
  return function.getTemplateSpecializationArgs()->get(0).getAsType();
}

bool isKilnsTemplate(const FunctionDecl& function, const SourceManager& sources) {
  return function.isTemplateInstantiation() &&
         StringRef(presumedLocation(function.getLocation(), sources).file)
             .contains("include/kiln/");
}

/// Whether the statement makes a kernel of this type, itself or through Kiln's templates.
bool makesKernel(const Stmt* statement, QualType type, llvm::DenseSet<const FunctionDecl*>& seen) {
  if (!statement) return false;
  const auto* call = dyn_cast<CallExpr>(statement);
  if (const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
      callee && seen.insert(callee).second &&
      isKilnsTemplate(*callee, callee->getASTContext().getSourceManager()) &&
      makesKernel(callee->getBody(), type, seen))
    return true;
  if (const auto* construction = dyn_cast<CXXConstructExpr>(statement)) {
    const auto* made =
        dyn_cast<ClassTemplateSpecializationDecl>(construction->getConstructor()->getParent());
    if (made && made->getName() == "FunctionKernel" &&
        made->getASTContext().hasSameType(made->getTemplateArgs()[0].getAsType(), type))
      return true;
  }
  return llvm::any_of(statement->children(),
                      [&](const Stmt* child) { return makesKernel(child, type, seen); });
}

/// A function pointer or a sort of numbers has no declaration to point at, so its launch stands in.
SourceLocation findLaunch(const ParsedUnit& unit, QualType type) {
  llvm::DenseSet<const FunctionDecl*> seen;
  for (const Decl* declaration : unit.declarations)
    if (const auto* launch = dyn_cast<FunctionDecl>(declaration);
        launch && isUserCode(launch->getPointOfInstantiation(), unit) &&
        isKilnsTemplate(*launch, unit.sources()) && makesKernel(launch->getBody(), type, seen))
      return launch->getPointOfInstantiation();
  return unit.sources().getLocForStartOfFile(unit.sources().getMainFileID());
}

/// The kernels behind the algorithms have the user's function as their last template argument.
const CXXRecordDecl* findUsersFunction(QualType type, const ParsedUnit& unit) {
  const CXXRecordDecl* record = withoutClosureName(type->getAsCXXRecordDecl());
  if (!record || isUserCode(record->getLocation(), unit)) return record;
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
  if (!instance || !isInNamespace(*record, "kiln::detail")) return nullptr;
  const TemplateArgument& last = instance->getTemplateArgs().asArray().back();
  return last.getKind() == TemplateArgument::Type ? findUsersFunction(last.getAsType(), unit)
                                                  : nullptr;
}

} // namespace

const NamedDecl* lookUpAny(ASTContext& context, std::initializer_list<StringRef> path) {
  const DeclContext* scope = context.getTranslationUnitDecl();
  const NamedDecl* found = nullptr;
  for (const StringRef name : path) {
    if (!scope || scope->lookup(&context.Idents.get(name)).empty()) return nullptr;
    found = scope->lookup(&context.Idents.get(name)).front();
    scope = dyn_cast<DeclContext>(found);
  }
  return found;
}

std::vector<FunctionKernel> findFunctionKernels(const ParsedUnit& unit) {
  std::vector<FunctionKernel> kernels;
  const auto* runItem = lookUp<FunctionTemplateDecl>(unit.context(), {"kiln", "detail", "runItem"});
  if (!runItem) return kernels;
  llvm::DenseMap<QualType, QualType> keys;
  for (const FunctionDecl* instance :
       lookUp<FunctionTemplateDecl>(unit.context(), {"kiln", "detail", "bindFunction"})
           ->specializations())
    keys[firstTemplateArgument(*instance)] =
        instance->getTemplateSpecializationArgs()->asArray().back().getAsType();
  for (const FunctionDecl* instance : runItem->specializations()) {
    const QualType type = firstTemplateArgument(*instance);
    if ((!instance->hasBody() && !instance->isInvalidDecl()) || !keys.contains(type)) continue;
    const CXXRecordDecl* function = findUsersFunction(type, unit);
    kernels.push_back({type, keys[type], instance,
                       function ? function->getLocation() : findLaunch(unit, type), function});
  }
  return kernels;
}

bool derivesFromKernel(const CXXRecordDecl& record) {
  if (record.isDependentContext() || record.getNumBases() == 0) return false;
  const auto* base = lookUp<CXXRecordDecl>(record.getASTContext(), {"kiln", "Kernel"});
  return base && record.isDerivedFrom(base) && !isInNamespace(record, "kiln::detail");
}

std::vector<const CXXRecordDecl*> findKernelClasses(const ParsedUnit& unit) {
  std::vector<const CXXRecordDecl*> classes;
  for (const CXXRecordDecl* record : unit.classes)
    if (record->isPolymorphic() && derivesFromKernel(*record)) classes.push_back(record);
  return classes;
}

const CXXMethodDecl* finalRun(const CXXRecordDecl& kernelClass) {
  const auto* run = lookUp<CXXMethodDecl>(kernelClass.getASTContext(), {"kiln", "Kernel", "run"});
  return run->getCorrespondingMethodInClass(&kernelClass);
}

const CXXRecordDecl* withoutClosureName(const CXXRecordDecl* record) {
  if (!record || !record->hasDefinition() || record->getName() != "KilnClosure" ||
      !isInNamespace(*record, "kiln::detail"))
    return record;
  return record->bases_begin()->getType()->getAsCXXRecordDecl();
}

const CXXRecordDecl* recurringDerived(const CXXRecordDecl& base) {
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&base);
  if (!instance) return nullptr;
  for (const TemplateArgument& argument : instance->getTemplateArgs().asArray()) {
    const CXXRecordDecl* derived = argument.getKind() == TemplateArgument::Type
                                       ? argument.getAsType()->getAsCXXRecordDecl()
                                       : nullptr;
    if (derived && derived->hasDefinition() && derived->isDerivedFrom(&base)) return derived;
  }
  return nullptr;
}

bool isHostOnly(const FunctionDecl& function) {
  return llvm::any_of(
      function.getMostRecentDecl()->specific_attrs<AnnotateAttr>(),
      [](const AnnotateAttr* mark) { return mark->getAnnotation() == "kiln_host_only"; });
}

bool isDeclaredConstant(const VarDecl& variable) {
  const QualType type = variable.getType();
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return type->isReferenceType() ||
         (type.isConstant(variable.getASTContext()) && !type.isVolatileQualified() &&
          !(record && record->hasDefinition() && record->hasMutableFields()));
}

bool isInNamespace(const Decl& declaration, StringRef qualifiedName) {
  const DeclContext* scope = declaration.getDeclContext();
  while (!qualifiedName.empty()) {
    while (scope->isInlineNamespace()) scope = scope->getParent();
    const auto [outer, inner] = qualifiedName.rsplit("::");
    const auto* space = dyn_cast<NamespaceDecl>(scope);
    if (!space || space->getName() != (inner.empty() ? outer : inner)) return false;
    qualifiedName = inner.empty() ? "" : outer;
    scope = scope->getParent()->getRedeclContext();
  }
  return scope->isTranslationUnit();
}

bool isUserCode(SourceLocation location, const ParsedUnit& unit) {
  if (location.isInvalid()) return false;
  const SourceManager& sources = unit.sources();
  location = sources.getExpansionLoc(location);
  if (unit.isSystemFile(sources.getFileID(location))) return false;
  // Libraries such as Eigen are often reached through -I.
  const StringRef file = sources.getPresumedLoc(location).getFilename();
  return !file.starts_with("/usr/include/") && !file.starts_with("/usr/local/include/") &&
         !file.contains("include/kiln/");
}

Location presumedLocation(SourceLocation location, const SourceManager& sources) {
  const PresumedLoc place = sources.getPresumedLoc(sources.getFileLoc(location));
  if (place.isInvalid()) return {};
  return {place.getFilename(), place.getLine(), place.getColumn()};
}

} // namespace kiln::translator
