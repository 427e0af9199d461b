#include "frontend/describe_globals.hpp"

#include "frontend/local_constants.hpp"
#include "frontend/written_statics.hpp"

#include <clang/AST/DeclTemplate.h>
#include <llvm/Demangle/Demangle.h>

#include <optional>

namespace kiln::translator {
namespace {

using namespace clang;

/// A name that means the declaration at the end of the unit, private or not.
std::optional<std::string> spell(const NamedDecl& declaration) {
  if (isa<ClassTemplateSpecializationDecl, VarTemplateSpecializationDecl>(declaration))
    return std::nullopt;
  const DeclContext* scope = declaration.getDeclContext()->getRedeclContext();
  if (scope->isFunctionOrMethod()) return std::nullopt;
  std::optional<std::string> outer =
      scope->isTranslationUnit() ? "" : spell(*cast<NamedDecl>(scope));
  if (!outer || !declaration.getName().empty())
    return outer ? *outer + "::" + declaration.getName().str() : outer;
  return isa<NamespaceDecl>(declaration) ? outer : std::nullopt;
}

class Describer {
public:
  Describer(const ParsedUnit& parsed, ShapeBuilder& shapes) : parsed_(parsed), shapes_(shapes) {}

  /// Nothing if the global has become a constant.
  std::optional<HostGlobal> describe(llvm::GlobalVariable& global, const VarDecl* variable) {
    HostGlobal described;
    described.name = variable ? variable->getNameAsString() : llvm::demangle(global.getName());
    if (!variable || variable->getTLSKind() != VarDecl::TLS_None || !isUnchanging(*variable))
      return described;
    if (global.hasInitializer() && hasKnownValue(*variable)) return std::nullopt;

    recomputeOnEachCall(global, *variable);
    const std::optional<std::string> spelling = spell(*variable);
    const QualType type = variable->getMostRecentDecl()->getType();
    if (!spelling || type->isReferenceType() || type->isIncompleteType()) {
      described.kind = HostGlobal::Kind::Unnamable;
      return described;
    }
    described.kind = HostGlobal::Kind::Constant;
    described.spelling = *spelling;
    described.shape = shapes_.shapeOf(type, true);
    return described;
  }

private:
  bool isUnchanging(const VarDecl& variable) {
    const QualType type = variable.getType();
    if (type->isReferenceType()) return true;
    if (type.isConstant(parsed_.context())) {
      const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
      return !record || !record->hasDefinition() || !record->hasMutableFields();
    }
    if (variable.isExternallyVisible() && !variable.isStaticLocal()) return false;
    if (!written_) written_ = findWrittenStatics(parsed_);
    return !written_->contains(variable.getCanonicalDecl());
  }

  const ParsedUnit& parsed_;
  ShapeBuilder& shapes_;
  std::optional<llvm::DenseSet<const VarDecl*>> written_;
};

} // namespace

bool hasKnownValue(const VarDecl& declaration) {
  const VarDecl* variable = declaration.getDefinition();
  if (!variable || variable->needsDestruction(variable->getASTContext())) return false;
  if (const auto* construction = dyn_cast_or_null<CXXConstructExpr>(variable->getInit()))
    if (construction->getConstructor()->isTrivial() && construction->getNumArgs() == 0) return true;
  return !variable->hasInit() || variable->hasConstantInitialization();
}

void describeGlobals(const ParsedUnit& parsed, CodeGenerator& generator, ShapeBuilder& shapes,
                     DeviceUnit& unit) {
  Describer describer(parsed, shapes);
  for (llvm::GlobalVariable& global : unit.module->globals()) {
    if (global.getName().starts_with("llvm.")) continue;
    if (!global.isConstant() || !global.hasInitializer()) {
      const auto* variable =
          dyn_cast_or_null<VarDecl>(generator.GetDeclForMangledName(global.getName()));
      if (std::optional<HostGlobal> described = describer.describe(global, variable)) {
        unit.hostGlobals[global.getName()] = std::move(*described);
        global.setInitializer(nullptr);
      }
    }
    global.setConstant(global.hasInitializer());
    global.setComdat(nullptr);
    global.setLinkage(global.hasInitializer() ? llvm::GlobalValue::InternalLinkage
                                              : llvm::GlobalValue::ExternalLinkage);
  }
}

} // namespace kiln::translator
