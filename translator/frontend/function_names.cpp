#include "frontend/function_names.hpp"

#include "frontend/find_kernels.hpp"
#include "model/print_functions.hpp"

#include <clang/AST/ExprCXX.h>

namespace kiln::translator {
namespace {

using namespace clang;

/// Empty if the compilers agree on the expression's value.
std::string disputedName(const Stmt& statement) {
  if (const auto* name = dyn_cast<PredefinedExpr>(&statement))
    return name->getIdentKind() == PredefinedIdentKind::PrettyFunction ? "__PRETTY_FUNCTION__" : "";
  if (const auto* place = dyn_cast<SourceLocExpr>(&statement))
    return place->getIdentKind() == SourceLocIdentKind::Column ? "__builtin_COLUMN" : "";
  const auto* call = dyn_cast<CXXMemberCallExpr>(&statement);
  const CXXMethodDecl* method = call ? call->getMethodDecl() : nullptr;
  if (!method || !method->getParent()->isInStdNamespace() ||
      method->getParent()->getName() != "source_location")
    return "";
  const std::string name = method->getNameAsString();
  return name == "function_name" || name == "column" ? "source_location::" + name : "";
}

/// Whether it can only show text to a person. A throw or an assertion has no value, and a type that
/// allocates can only hold a message.
bool makesMessage(const Expr& expression) {
  const auto* call = dyn_cast<CallExpr>(&expression);
  const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
  if (callee && callee->getIdentifier() && findPrintFunction(callee->getName())) return true;
  const QualType type = expression.getType();
  return !type.isNull() && (type->isVoidType() || type.isDestructedType() != QualType::DK_none);
}

class Finder {
public:
  explicit Finder(const ParsedUnit& unit) : unit_(unit) {}

  void search(const Stmt* statement, bool isValue = true) {
    if (!statement || isa<LambdaExpr>(statement)) return; // Its body is a function of its own.
    if (isAlias(*statement)) return;
    const auto* expression = dyn_cast<Expr>(statement);
    isValue = !expression || (isValue && !makesMessage(*expression));
    if (const std::string name = isValue ? nameIn(*statement) : ""; !name.empty())
      found.push_back({Problem::Unsupported,
                       "'" + name + "' in a value, as it differs between compilers",
                       presumedLocation(statement->getBeginLoc(), unit_.sources()),
                       {},
                       Advice::ComputeOnHost});
    for (const Stmt* child : statement->children()) search(child, isValue);
  }

  std::vector<Diagnostic> found;

private:
  /// Notes a declaration such as `const char* me = __PRETTY_FUNCTION__;`, whose uses then count.
  bool isAlias(const Stmt& statement) {
    const auto* declaration = dyn_cast<DeclStmt>(&statement);
    const auto* variable = declaration && declaration->isSingleDecl()
                               ? dyn_cast<VarDecl>(declaration->getSingleDecl())
                               : nullptr;
    if (!variable || !variable->hasInit() || !variable->getType()->isPointerType()) return false;
    std::string name = nameIn(*variable->getInit()->IgnoreParenImpCasts());
    return !name.empty() && aliases_.try_emplace(variable, std::move(name)).second;
  }

  [[nodiscard]] std::string nameIn(const Stmt& statement) const {
    const auto* use = dyn_cast<DeclRefExpr>(&statement);
    return use ? aliases_.lookup(use->getDecl()) : disputedName(statement);
  }

  const ParsedUnit& unit_;
  llvm::DenseMap<const ValueDecl*, std::string> aliases_;
};

} // namespace

std::vector<Diagnostic> findComputedFunctionNames(const ParsedUnit& unit, const Reach& reach) {
  if (unit.host.isClang) return {};
  Finder finder(unit);
  for (const FunctionDecl* function : reach.functions) {
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function))
      for (const CXXCtorInitializer* initialiser : constructor->inits())
        finder.search(initialiser->getInit());
    finder.search(function->getBody());
  }
  for (const ValueDecl* value : reach.values)
    if (const auto* variable = dyn_cast<VarDecl>(value))
      finder.search(variable->getAnyInitializer());
  return std::move(finder.found);
}

} // namespace kiln::translator
