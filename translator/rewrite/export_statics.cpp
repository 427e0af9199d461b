#include "rewrite/export_statics.hpp"

#include "frontend/describe_globals.hpp"
#include "frontend/objections.hpp"
#include "rewrite/captures.hpp"

#include <clang/AST/ASTLambda.h>
#include <llvm/Support/FormatVariadic.h>

namespace kiln::translator {
namespace {

using namespace clang;

const FunctionDecl& patternOf(const FunctionDecl& function) {
  if (isLambdaCallOperator(&function))
    return lambdaPattern(*cast<CXXMethodDecl>(function).getParent());
  const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  return pattern ? *pattern : function;
}

struct Declaration {
  const VarDecl* pattern = nullptr;
  const DeclStmt* statement = nullptr;
};

/// Empty if no statement could follow it, as in the head of a loop.
Declaration findDeclaration(const VarDecl& variable) {
  Declaration found;
  const auto* function = dyn_cast<FunctionDecl>(variable.getDeclContext());
  if (!function) return found;
  forEachStatement(patternOf(*function), [&](const Stmt& parent) {
    if (!isa<CompoundStmt, LabelStmt, SwitchCase>(parent)) return;
    for (const Stmt* child : parent.children())
      if (const auto* statement = dyn_cast_or_null<DeclStmt>(child))
        for (const Decl* declared : statement->decls())
          if (isa<VarDecl>(declared) && declared->getLocation() == variable.getLocation())
            found = {cast<VarDecl>(declared), statement};
  });
  return found;
}

} // namespace

void exportStatics(const ParsedUnit& unit, const Reach& reach, Sites& sites, Namings& namings,
                   TokenEdits& edits) {
  llvm::DenseSet<const VarDecl*> exported;
  for (const VarDecl* variable : staticVariables(reach)) {
    if (!variable->isStaticLocal() || !variable->getIdentifier() || variable->isInvalidDecl() ||
        isKnownConstant(*variable, unit) || isPerThread(*variable, unit))
      continue;
    const auto [pattern, statement] = findDeclaration(*variable);
    if (!pattern) continue;
    namings.addSite(*variable);
    if (!exported.insert(pattern).second) continue;
    edits.at(statement->getEndLoc()).after += llvm::formatv(
        " struct KilnStatic{0} {{ static const volatile void* kilnAddress() {{ "
        "return __builtin_addressof({1}); } }; static_assert(sizeof(::kiln::detail::KilnExport<"
        "::kiln::detail::KilnKeyOf<{2}>, KilnStatic{0}>) != 0); ",
        sites.idOf(*pattern), pattern->getName(), sites.siteOf(*pattern));
  }
}

} // namespace kiln::translator
