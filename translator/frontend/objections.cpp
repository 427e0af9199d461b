#include "frontend/objections.hpp"

#include "frontend/find_kernels.hpp"
#include "frontend/reach.hpp"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <llvm/ADT/StringExtras.h>

namespace kiln::translator {
namespace {

using namespace clang;

/// The words after "omp" or "acc".
llvm::SmallVector<StringRef> wordsOf(const Pragma& pragma) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(StringRef(pragma.text).drop_front(3), words, " \t\r\n\\(),:");
  return words;
}

/// Clang ignores OpenMP here. That is one way to run its loops, but not its synchronisation.
bool synchronises(const Pragma& pragma) {
  const llvm::SmallVector<StringRef> words = wordsOf(pragma);
  return !words.empty() && llvm::is_contained({"atomic", "critical", "flush"}, words[0]);
}

/// Dropping it would change what is shared.
bool makesCopies(const Pragma& pragma) {
  return llvm::any_of(wordsOf(pragma), [](StringRef word) {
    return word.ends_with("private") ||
           llvm::is_contained({"parallel", "task", "taskloop", "master", "masked", "ordered"},
                              word);
  });
}

bool isInOwnBody(SourceLocation place, const FunctionDecl& function, const ParsedUnit& parsed) {
  bool isInside = parsed.isWithin(place, function.getBody()->getSourceRange());
  if (isInside)
    forEachStatement(function, [&](const Stmt& statement) {
      isInside &=
          !isa<LambdaExpr>(statement) || !parsed.isWithin(place, statement.getSourceRange());
    });
  return isInside;
}

/// A reference to a global is a constant, which a lambda need not capture. Clang then uses the
/// global, while g++ uses the lambda's copy.
bool isCopiedReference(const DeclRefExpr& name, const CXXMethodDecl& call) {
  const auto* variable = dyn_cast<VarDecl>(name.getDecl());
  if (name.isNonOdrUse() != NOUR_Constant || !variable || !variable->hasLocalStorage() ||
      !variable->getType()->isReferenceType() || variable->getType()->isFunctionReferenceType())
    return false;
  const APValue* value = variable->evaluateValue();
  if (!value || !value->isLValue() ||
      value->getLValueBase().getType().isConstant(variable->getASTContext()))
    return false;
  for (const DeclContext* scope = &call;
       isLambdaCallOperator(scope) && !scope->Encloses(variable->getDeclContext());
       scope = scope->getParent()->getParent()) {
    const auto& lambda = *cast<CXXRecordDecl>(scope->getParent());
    const auto* capture = llvm::find_if(lambda.captures(), [&](const LambdaCapture& each) {
      return each.capturesVariable() && each.getCapturedVar() == variable;
    });
    if (capture != lambda.captures_end() ? capture->getCaptureKind() == LCK_ByCopy
                                         : lambda.getLambdaCaptureDefault() == LCD_ByCopy)
      return true;
  }
  return false;
}

} // namespace

void findObjections(const FunctionDecl& declaration, llvm::Function& function,
                    const ParsedUnit& parsed, bool isStrict, std::vector<Objection>& objections) {
  const FunctionDecl* definition = declaration.getDefinition();
  if (!definition || !definition->getBody()) return;
  const auto object = [&](Problem problem, const std::string& subject, SourceLocation place) {
    objections.push_back(
        {&function, problem, "'" + subject + "'", presumedLocation(place, parsed.sources())});
  };
  if (definition->getMostRecentDecl()->hasAttr<WeakAttr>())
    object(Problem::WeakFunction, definition->getNameAsString(), definition->getLocation());
  for (const Pragma& pragma : parsed.openMpPragmas)
    if ((synchronises(pragma) || (isStrict && makesCopies(pragma))) &&
        isInOwnBody(pragma.location, *definition, parsed))
      object(Problem::OpenMp,
             "#pragma " + pragma.text.substr(0, 3) + " " + wordsOf(pragma)[0].str(),
             pragma.location);
  if (!parsed.host.isClang && isLambdaCallOperator(definition))
    forEachStatement(*definition, [&](const Stmt& statement) {
      if (const auto* name = dyn_cast<DeclRefExpr>(&statement);
          name && isCopiedReference(*name, *cast<CXXMethodDecl>(definition)))
        object(Problem::CopiedReference, name->getDecl()->getNameAsString(), name->getLocation());
    });
}

bool isPerThread(const VarDecl& variable, const ParsedUnit& parsed) {
  return variable.getTLSKind() != VarDecl::TLS_None ||
         llvm::any_of(parsed.openMpPragmas, [&](const Pragma& pragma) {
           const llvm::SmallVector<StringRef> words = wordsOf(pragma);
           return !words.empty() && words[0] == "threadprivate" &&
                  llvm::is_contained(words, variable.getName());
         });
}

} // namespace kiln::translator
