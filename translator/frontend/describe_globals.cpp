#include "frontend/describe_globals.hpp"

#include "frontend/find_kernels.hpp"
#include "frontend/local_constants.hpp"
#include "frontend/objections.hpp"
#include "frontend/only_read.hpp"
#include "frontend/unreadable_code.hpp"

#include <clang/AST/Attr.h>
#include <llvm/Demangle/Demangle.h>

#include <optional>

namespace kiln::translator {
namespace {

using namespace clang;

/// An anonymous union goes by its first member.
std::string nameOf(const VarDecl& variable) {
  const RecordDecl* record = variable.getType()->getAsRecordDecl();
  const NamedDecl* member =
      record && !variable.getIdentifier() ? record->findFirstNamedDataMember() : nullptr;
  return (member ? *member : variable).getNameAsString();
}

class Describer {
public:
  Describer(const ParsedUnit& parsed, const Reach& reach, CodeGenerator& generator,
            HostNames& names, ShapeBuilder& shapes)
      : parsed_(parsed), reach_(reach), generator_(generator), names_(names), shapes_(shapes) {}

  /// Nothing if the kernel has its own copy.
  std::optional<HostGlobal> describe(llvm::GlobalVariable& global, const VarDecl* variable) {
    if (!variable) {
      if (global.isConstant() && global.hasInitializer()) return std::nullopt;
      return HostGlobal{llvm::demangle(global.getName()), Problem::RunTimeStatic};
    }
    HostGlobal described{nameOf(*variable)};
    if (isPerThread(*variable, parsed_)) {
      described.problem = Problem::MutableGlobal;
      return described;
    }
    if (hasOwnCopy(global, *variable)) return std::nullopt;
    if (isFoldedByClangAlone(global, *variable)) {
      if (isDeclaredConstant(*variable) || isOnlyRead(*variable, parsed_)) return std::nullopt;
      described.problem = Problem::RunTimeStatic;
      return described;
    }
    recomputeOnEachCall(global, *variable, parsed_, generator_);

    const QualType type = variable->getMostRecentDecl()->getType();
    if (type->isIncompleteType()) {
      described.problem = Problem::HostPointer;
      return described;
    }
    described.slot = shapes_.slotOfVariable(type);
    const std::optional<HostName> locator = names_.ofVariable(*variable, global.getName());
    // A kernel can follow the pointers of its own copy, as in `static const char* names[]`.
    if (global.hasInitializer() && (!locator || global.getInitializer()->needsRelocation()) &&
        hasKnownValue(*variable) && isOnlyRead(*variable, parsed_))
      return std::nullopt;
    if (locator)
      described.locator = *locator;
    else
      described.problem = Problem::RunTimeStatic;
    if (!locator && names_.isForOtherUnit()) described.advice = Advice::ExportGlobal;
    return described;
  }

private:
  [[nodiscard]] bool hasOwnCopy(const llvm::GlobalVariable& global, const VarDecl& variable) const {
    // The host may have no such object, as for `static const int size = 5;` in a class.
    const bool isOnlyDeclared = global.isConstant() && !variable.getDefinition();
    return global.hasInitializer() && (isOnlyDeclared || isKnownConstant(variable, parsed_));
  }

  /// Whether this is a static that Clang gives its value at once, where C++ lets the host compiler
  /// wait for the function's first call. That call may be the kernel's.
  [[nodiscard]] bool isFoldedByClangAlone(llvm::GlobalVariable& global,
                                          const VarDecl& variable) const {
    const auto* function = dyn_cast<FunctionDecl>(variable.getDeclContext());
    return function && reach_.functions.contains(function) && function->hasBody() &&
           global.hasInitializer() && !hasKnownValue(variable) && !guardOf(global);
  }

  const ParsedUnit& parsed_;
  const Reach& reach_;
  CodeGenerator& generator_;
  HostNames& names_;
  ShapeBuilder& shapes_;
};

} // namespace

bool hasKnownValue(const VarDecl& declaration) {
  const VarDecl* variable = declaration.getDefinition();
  // The linker may take another unit's definition for a weak one.
  if (!variable || variable->isInvalidDecl() || variable->getMostRecentDecl()->isWeak() ||
      variable->needsDestruction(variable->getASTContext()))
    return false;
  if (const auto* construction = dyn_cast_or_null<CXXConstructExpr>(variable->getInit()))
    if (construction->getConstructor()->isTrivial() && construction->getNumArgs() == 0) return true;
  return !variable->hasInit() || variable->hasConstantInitialization();
}

bool isKnownConstant(const VarDecl& variable, const ParsedUnit& parsed) {
  // A static gets its value with its function's code, which Clang may be unable to make.
  if (!parsed.clangErrors.empty() && !isInReadableCode(variable)) return false;
  return isDeclaredConstant(variable) && hasKnownValue(variable);
}

void describeGlobals(const ParsedUnit& parsed, const Reach& reach, CodeGenerator& generator,
                     HostNames& names, ShapeBuilder& shapes, DeviceUnit& unit) {
  Describer describer(parsed, reach, generator, names, shapes);
  for (llvm::GlobalVariable& global : unit.module->globals()) {
    if (global.getName().starts_with("llvm.")) continue;
    const auto* variable =
        dyn_cast_or_null<VarDecl>(generator.GetDeclForMangledName(global.getName()));
    std::optional<HostGlobal> described = describer.describe(global, variable);
    if (!described) continue;
    // It is about to look external, and the unit that this one joins may use the same name.
    if (names.isForOtherUnit() && described->problem &&
        (!variable || !variable->isExternallyVisible()))
      global.setName(
          global.getName() + "." +
          parsed.sources().getFileEntryRefForID(parsed.sources().getMainFileID())->getName());
    if (variable && variable->getMostRecentDecl()->getType()->isIncompleteArrayType())
      unit.missing.emplace(global.getName(), described->name);
    unit.hostGlobals[global.getName()] = std::move(*described);
  }
  // Not before: `recomputeOnEachCall` looks at the globals as Clang made them.
  for (llvm::GlobalVariable& global : unit.module->globals()) {
    if (global.getName().starts_with("llvm.")) continue;
    if (unit.hostGlobals.contains(global.getName())) global.setInitializer(nullptr);
    global.setConstant(global.hasInitializer());
    global.setComdat(nullptr);
    global.setLinkage(global.hasInitializer() ? llvm::GlobalValue::InternalLinkage
                                              : llvm::GlobalValue::ExternalLinkage);
  }
}

} // namespace kiln::translator
