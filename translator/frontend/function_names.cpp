#include "frontend/function_names.hpp"

#include "frontend/find_kernels.hpp"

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

class Finder {
public:
  explicit Finder(const ParsedUnit& unit) : unit_(unit) {}

  void search(const Stmt* statement, bool isValue) {
    if (!statement || isa<LambdaExpr>(statement)) return; // Its body is a function of its own.
    // A throw or an assertion has no value, and a type that allocates can only hold a message.
    if (const auto* part = dyn_cast<Expr>(statement); part && !part->getType().isNull())
      isValue &= !part->getType()->isVoidType() && !part->getType().isDestructedType();
    if (const std::string name = isValue ? disputedName(*statement) : ""; !name.empty())
      found.push_back({Problem::Unsupported,
                       "'" + name + "' in a value, as it differs between compilers",
                       presumedLocation(statement->getBeginLoc(), unit_.sources()),
                       {},
                       Advice::ComputeOnHost});
    for (const Stmt* child : statement->children())
      search(child, isValue || isa<ReturnStmt, DeclStmt>(statement));
  }

  std::vector<Diagnostic> found;

private:
  const ParsedUnit& unit_;
};

} // namespace

std::vector<Diagnostic> findComputedFunctionNames(const ParsedUnit& unit, const Reach& reach) {
  if (unit.host.isClang) return {};
  Finder finder(unit);
  for (const FunctionDecl* function : reach.functions) finder.search(function->getBody(), false);
  for (const ValueDecl* value : reach.values)
    if (const auto* variable = dyn_cast<VarDecl>(value))
      finder.search(variable->getAnyInitializer(), true);
  return std::move(finder.found);
}

} // namespace kiln::translator
