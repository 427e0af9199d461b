#include "rewrite/captures.hpp"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/ExprConcepts.h>
#include <clang/AST/StmtCXX.h>

namespace kiln::translator {
namespace {

using namespace clang;

bool isLocal(const ValueDecl& declaration) {
  const VarDecl* variable = declaration.getPotentiallyDecomposedVarDecl();
  return variable && variable->hasLocalStorage();
}

bool listsCapture(const CXXRecordDecl& lambda, const ValueDecl* variable) {
  return llvm::any_of(lambda.captures(), [&](const LambdaCapture& capture) {
    return capture.isExplicit() &&
           (variable ? capture.capturesVariable() && capture.getCapturedVar() == variable
                     : capture.capturesThis());
  });
}

bool isUnevaluated(const Stmt& statement) {
  if (const auto* query = dyn_cast<CXXTypeidExpr>(&statement))
    return !query->isPotentiallyEvaluated();
  return isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, RequiresExpr, ConstantExpr>(statement);
}

bool usesThis(const Stmt& statement) {
  if (const auto* member = dyn_cast<UnresolvedMemberExpr>(&statement))
    return member->isImplicitAccess();
  if (const auto* member = dyn_cast<CXXDependentScopeMemberExpr>(&statement))
    return member->isImplicitAccess();
  return isa<CXXThisExpr>(statement);
}

class CaptureList {
public:
  explicit CaptureList(const CXXRecordDecl& pattern) : lambda_(pattern) {}

  void scan(const Stmt* statement) {
    if (!statement || isUnevaluated(*statement)) return;
    if (usesThis(*statement)) addThis();
    if (const auto* name = dyn_cast<DeclRefExpr>(statement))
      if (isa<VarDecl, BindingDecl>(name->getDecl())) addVariable(*name->getDecl());
    if (const auto* inner = dyn_cast<LambdaExpr>(statement))
      for (const LambdaCapture& capture : inner->explicit_captures())
        if (capture.capturesVariable()) addVariable(*capture.getCapturedVar());
    for (const Stmt* child : statement->children()) scan(child);
  }

  /// Whether a dependent name needs `this` shows only in an instantiation.
  void addThisIfCaptured(const CXXRecordDecl& instance) {
    for (const LambdaCapture& capture : instance.captures())
      if (capture.capturesThis()) addThis();
  }

  std::vector<std::string> take() { return std::move(spellings_); }

private:
  void addThis() {
    const DeclContext* owner = lambda_.getDeclContext();
    while (isLambdaCallOperator(owner)) owner = owner->getParent()->getParent();
    const auto* method = dyn_cast<CXXMethodDecl>(owner);
    if (method ? !method->isImplicitObjectMemberFunction() : !owner->isRecord()) return;
    if (!listsCapture(lambda_, nullptr) && reaches(nullptr, *owner)) add("this");
  }

  void addVariable(const ValueDecl& variable) {
    if (!isLocal(variable) || variable.getName().empty() ||
        lambda_.Encloses(variable.getDeclContext()) || listsCapture(lambda_, &variable) ||
        !reaches(&variable, *variable.getDeclContext()))
      return;
    add((lambda_.getLambdaCaptureDefault() == LCD_ByRef ? "&" : "") + variable.getName().str() +
        (variable.isParameterPack() ? "..." : ""));
  }

  /// A constant may be named across a lambda or local class that could not capture it.
  bool reaches(const ValueDecl* variable, const DeclContext& owner) const {
    for (const DeclContext* scope = lambda_.getDeclContext(); scope != &owner;
         scope = scope->getParent()->getParent()) {
      if (!isLambdaCallOperator(scope)) return false;
      const CXXRecordDecl& outer = *cast<CXXMethodDecl>(scope)->getParent();
      if (outer.getLambdaCaptureDefault() == LCD_None && !listsCapture(outer, variable))
        return false;
    }
    return true;
  }

  void add(std::string spelling) {
    if (!llvm::is_contained(spellings_, spelling)) spellings_.push_back(std::move(spelling));
  }

  const CXXRecordDecl& lambda_;
  std::vector<std::string> spellings_;
};

} // namespace

const CXXMethodDecl& lambdaPattern(const CXXRecordDecl& lambda) {
  const FunctionDecl* call = lambda.getLambdaCallOperator();
  while (true) {
    const FunctionDecl* source = call->getInstantiatedFromMemberFunction();
    if (const FunctionTemplateDecl* generic = call->getDescribedFunctionTemplate())
      if (const FunctionTemplateDecl* from = generic->getInstantiatedFromMemberTemplate())
        source = from->getTemplatedDecl();
    if (!source) return *cast<CXXMethodDecl>(call);
    call = source;
  }
}

const CXXRecordDecl& classPattern(const CXXRecordDecl& record) {
  if (record.isLambda()) return *lambdaPattern(record).getParent();
  const CXXRecordDecl* pattern = record.getTemplateInstantiationPattern();
  return pattern ? *pattern : record;
}

bool leavesNoChoice(llvm::ArrayRef<std::string> captures,
                    llvm::ArrayRef<const CXXRecordDecl*> instances) {
  const auto isCertain = [](const LambdaCapture& capture) {
    const VarDecl* variable =
        capture.capturesVariable() ? dyn_cast<VarDecl>(capture.getCapturedVar()) : nullptr;
    return capture.isImplicit() && variable && !variable->isParameterPack() &&
           !variable->mightBeUsableInConstantExpressions(variable->getASTContext());
  };
  return captures.empty() ||
         (captures.size() == 1 && llvm::all_of(instances, [&](const CXXRecordDecl* instance) {
            return llvm::any_of(instance->captures(), isCertain);
          }));
}

std::vector<std::string> implicitCaptures(const CXXRecordDecl& pattern,
                                          llvm::ArrayRef<const CXXRecordDecl*> instances) {
  CaptureList list(pattern);
  list.scan(pattern.getLambdaCallOperator()->getBody());
  for (const CXXRecordDecl* instance : instances) list.addThisIfCaptured(*instance);
  return list.take();
}

} // namespace kiln::translator
