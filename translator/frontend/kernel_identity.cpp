#include "frontend/kernel_identity.hpp"

#include "frontend/type_walk.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <llvm/Support/Path.h>

namespace kiln::translator {
namespace {

using namespace clang;

std::optional<std::string> unportablePart(QualType key) {
  TypeParts parts;
  collectNameParts(key, parts);
  if (parts.hasNullPointerArgument) return "the template argument nullptr";
  for (const TagDecl* tag : parts.tags) {
    const auto* record = dyn_cast<CXXRecordDecl>(tag);
    if (record && record->isLambda()) return "a class that is declared inside a lambda";
    if (!tag->hasNameForLinkage()) return "an unnamed " + tag->getKindName().str();
  }
  return std::nullopt;
}

std::optional<Kernel> identify(QualType key, SourceLocation location, const ParsedUnit& unit,
                               std::vector<Diagnostic>& diagnostics) {
  Kernel kernel;
  kernel.location = presumedLocation(location, unit.sources());
  if (std::optional<std::string> part = unportablePart(key)) {
    diagnostics.push_back({Problem::UnportableName, std::move(*part), kernel.location, {}});
    return std::nullopt;
  }
  std::string symbol;
  llvm::raw_string_ostream stream(symbol);
  std::unique_ptr<MangleContext>(unit.context().createMangleContext())
      ->mangleCXXRTTIName(key, stream);
  kernel.key = symbol.substr(StringRef("_ZTS").size());
  return kernel;
}

void name(Kernel& kernel, const CXXRecordDecl* record) {
  if (record && !record->isLambda() && record->getIdentifier() &&
      !record->getName().starts_with("KilnFunctor")) {
    kernel.name = kernel.entryName = record->getName();
    return;
  }
  kernel.name = (record && record->isLambda() ? "lambda at " : "kernel at ") +
                llvm::sys::path::filename(kernel.location.file).str() + ":" +
                std::to_string(kernel.location.line);
  kernel.entryName = "unnamed";
  for (const DeclContext* scope = record; scope; scope = scope->getParent())
    if (const auto* function = dyn_cast<FunctionDecl>(scope);
        function && function->getIdentifier()) {
      kernel.entryName = function->getName();
      break;
    }
  kernel.entryName += "_kernel";
}

const FunctionDecl* findBindClass(const Stmt* statement) {
  if (!statement) return nullptr;
  if (const auto* call = dyn_cast<CallExpr>(statement)) return call->getDirectCallee();
  for (const Stmt* child : statement->children())
    if (const FunctionDecl* callee = findBindClass(child)) return callee;
  return nullptr;
}

} // namespace

std::optional<Kernel> identifyFunctionKernel(const FunctionKernel& found, const ParsedUnit& unit,
                                             std::vector<Diagnostic>& diagnostics) {
  std::optional<Kernel> kernel = identify(found.key, found.location, unit, diagnostics);
  if (!kernel) return std::nullopt;
  const CXXRecordDecl* record = withoutClosureName(found.type->getAsCXXRecordDecl());
  const bool isAlgorithm = record && isInNamespace(*record, "kiln::detail");
  name(*kernel, isAlgorithm ? found.function : record);
  if (isAlgorithm) kernel->entryName = record->getName();
  return kernel;
}

std::optional<Kernel> identifyClassKernel(const CXXRecordDecl& record, const ParsedUnit& unit,
                                          std::vector<Diagnostic>& diagnostics) {
  const auto* binding =
      record.lookup(&unit.context().Idents.get("kilnBinding")).find_first<CXXMethodDecl>();
  const FunctionDecl* bindClass = binding ? findBindClass(binding->getBody()) : nullptr;
  if (!bindClass) return std::nullopt;
  const QualType key = bindClass->getTemplateSpecializationArgs()->get(0).getAsType();
  std::optional<Kernel> kernel = identify(key, record.getLocation(), unit, diagnostics);
  if (!kernel) return std::nullopt;
  name(*kernel, &record);
  kernel->isShared = hasQualifiedName(record) && record.isExternallyVisible();
  return kernel;
}

} // namespace kiln::translator
