#include "offload/uses.hpp"

#include <clang/AST/StmtCXX.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;
using Kind = Use::Kind;

bool isDeeplyConst(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return type.isConstQualified() &&
         !(record && record->hasDefinition() && record->hasMutableFields());
}

/// The object of `v[i]`, `v.at(i)` and the like, which change no standard container; or null.
const Expr* containerOf(const Stmt& statement) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(calleeOf(statement));
  if (!method || !method->getParent()->isInStdNamespace() ||
      !llvm::is_contained({"vector", "array", "valarray"}, identifierOf(*method->getParent())))
    return nullptr;
  if (method->getOverloadedOperator() == OO_Subscript && isa<CXXOperatorCallExpr>(statement))
    return cast<CallExpr>(statement).getArg(0);
  const auto* call = dyn_cast<CXXMemberCallExpr>(&statement);
  return call && llvm::is_contained({"at", "front", "back"}, identifierOf(*method))
             ? call->getImplicitObjectArgument()
             : nullptr;
}

/// The object of which the expression is a part, or null.
const Expr* wholeOf(const Expr& expression) {
  if (const auto* member = dyn_cast<MemberExpr>(&expression))
    return member->isArrow() ? nullptr : member->getBase();
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(&expression)) {
    const auto* decay = dyn_cast<ImplicitCastExpr>(element->getBase());
    return decay && decay->getCastKind() == CK_ArrayToPointerDecay ? decay->getSubExpr() : nullptr;
  }
  if (const auto* conversion = dyn_cast<ImplicitCastExpr>(&expression))
    return conversion->isGLValue() ? conversion->getSubExpr() : nullptr;
  return containerOf(expression);
}

class UseFinder {
public:
  UseFinder(Uses& uses, ArrayRef<const Stmt*> skipped) : uses_(uses), skipped_(skipped) {}

  void visit(const Stmt* statement, bool isInLambda) {
    if (!statement || llvm::is_contained(skipped_, statement)) return;
    if (const auto* lambda = dyn_cast<LambdaExpr>(statement)) return visitLambda(*lambda);
    if (const auto* declarations = dyn_cast<DeclStmt>(statement))
      for (const Decl* each : declarations->decls()) declare(each);
    if (const auto* expression = dyn_cast<Expr>(statement)) classify(*expression);
    if (const auto* name = dyn_cast<DeclRefExpr>(statement);
        name && name->isNonOdrUse() == NOUR_Unevaluated)
      return;
    if (const ValueDecl* variable = variableOf(statement)) {
      const auto* name = cast<Expr>(statement);
      const auto known = kinds_.find(name);
      uses_.all[variable].push_back(
          {name, known != kinds_.end() ? known->second : Kind::Other, isInLambda});
    }
    if (const auto* binary = dyn_cast<BinaryOperator>(statement);
        binary && binary->isAssignmentOp()) {
      visit(binary->getRHS(), isInLambda);
      return visit(binary->getLHS(), isInLambda);
    }
    for (const Stmt* child : statement->children()) visit(child, isInLambda);
  }

private:
  void declare(const Decl* declaration) {
    if (const auto* variable = dyn_cast<VarDecl>(declaration)) uses_.declared.insert(variable);
    if (const auto* whole = dyn_cast<DecompositionDecl>(declaration))
      uses_.declared.insert(whole->bindings().begin(), whole->bindings().end());
  }

  /// What a capture by reference leads to shows in the body.
  void visitLambda(const LambdaExpr& lambda) {
    for (const auto& [capture, initialiser] :
         llvm::zip(lambda.captures(), lambda.capture_inits())) {
      if (lambda.isInitCapture(&capture)) declare(capture.getCapturedVar());
      if (lambda.isInitCapture(&capture) || capture.getCaptureKind() != LCK_ByRef)
        visit(initialiser, true);
    }
    for (const ParmVarDecl* parameter : lambda.getCallOperator()->parameters()) declare(parameter);
    visit(lambda.getBody(), true);
  }

  /// Parents come first, and so decide what their operands are used for.
  void classify(const Expr& expression) {
    const auto* conversion = dyn_cast<ImplicitCastExpr>(&expression);
    if (conversion && conversion->getCastKind() == CK_LValueToRValue)
      mark(conversion->getSubExpr(), Kind::Value);
    else if (expression.isGLValue() && isDeeplyConst(expression.getType()))
      mark(&expression, Kind::Read);
    if (!isa<BinaryOperator, UnaryOperator>(expression)) return;
    if (const Operation operation = Operation::of(&expression); operation.stores())
      kinds_.try_emplace(operation.left, operation.kind == OO_Equal ? Kind::Store : Kind::Update);
  }

  void mark(const Expr* expression, Kind kind) {
    expression = expression->IgnoreParens();
    kinds_.try_emplace(expression, kind);
    if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) {
      mark(choice->getTrueExpr(), Kind::Read);
      mark(choice->getFalseExpr(), Kind::Read);
    } else if (const Expr* whole = wholeOf(*expression)) {
      mark(whole, Kind::Read);
    }
  }

  Uses& uses_;
  ArrayRef<const Stmt*> skipped_;
  llvm::DenseMap<const Expr*, Kind> kinds_;
};

/// Goes through the body in order. `isSet` says whether every path so far has assigned.
class AssignmentFinder {
public:
  explicit AssignmentFinder(const ValueDecl& variable) : variable_(variable) {}

  Assignment find(const Stmt& body) && {
    const bool isSet = after(&body, false);
    return {isExposed_, isSet && !mayLeaveUnset_};
  }

private:
  bool after(const Stmt* statement, bool isSet) {
    if (!statement) return isSet;
    if (variableOf(statement) == &variable_) isExposed_ |= !isSet;
    if (isa<ContinueStmt, GotoStmt, IndirectGotoStmt>(statement)) mayLeaveUnset_ |= !isSet;
    if (const auto* choice = dyn_cast<IfStmt>(statement)) return afterChoice(*choice, isSet);
    if (const auto* loop = dyn_cast<ForStmt>(statement)) {
      isSet = after(loop->getCond(),
                    after(loop->getConditionVariableDeclStmt(), after(loop->getInit(), isSet)));
      after(loop->getBody(), isSet);
      after(loop->getInc(), isSet);
      return isSet;
    }
    if (isa<SwitchStmt>(statement)) atSwitches_.push_back(isSet);
    if (isa<SwitchCase>(statement)) isSet = atSwitches_.back();
    if (isa<LabelStmt>(statement)) isSet = false;
    if (const Expr* value = assignedValue(*statement)) {
      after(value, isSet);
      return true;
    }
    const auto* binary = dyn_cast<BinaryOperator>(statement);
    if (binary && binary->isAssignmentOp())
      return after(binary->getLHS(), after(binary->getRHS(), isSet));
    const bool isSequence = isa<CompoundStmt, DeclStmt, SwitchCase, LabelStmt, AttributedStmt,
                                ParenExpr, CastExpr, FullExpr>(statement) ||
                            (binary && binary->isCommaOp());
    for (const Stmt* child : statement->children())
      if (const bool afterChild = after(child, isSet); isSequence) isSet = afterChild;
    if (isa<SwitchStmt>(statement)) atSwitches_.pop_back();
    return isSet;
  }

  bool afterChoice(const IfStmt& choice, bool isSet) {
    isSet = after(choice.getCond(),
                  after(choice.getConditionVariableDeclStmt(), after(choice.getInit(), isSet)));
    const bool afterThen = after(choice.getThen(), isSet);
    return after(choice.getElse(), isSet) && afterThen;
  }

  /// For an assignment that replaces all of the variable.
  [[nodiscard]] const Expr* assignedValue(const Stmt& statement) const {
    const FunctionDecl* callee = calleeOf(statement);
    if (!isa<BinaryOperator>(statement) && !(callee && callee->isTrivial())) return nullptr;
    const Operation operation = Operation::of(&statement);
    return operation.kind == OO_Equal && variableOf(operation.left) == &variable_ ? operation.right
                                                                                  : nullptr;
  }

  const ValueDecl& variable_;
  bool isExposed_ = false;
  bool mayLeaveUnset_ = false;
  std::vector<bool> atSwitches_;
};

} // namespace

Uses::Uses(const Stmt* statement, ArrayRef<const Stmt*> skipped) {
  UseFinder(*this, skipped).visit(statement, false);
}

ArrayRef<Use> Uses::of(const ValueDecl* variable) const {
  const auto* const found = all.find(variable);
  return found != all.end() ? ArrayRef(found->second) : ArrayRef<Use>();
}

bool Uses::mayWrite(const ValueDecl* variable) const {
  return llvm::any_of(of(variable), std::mem_fn(&Use::mayWrite));
}

bool Uses::namesAny(const Variables& variables) const {
  return llvm::any_of(variables, [&](const ValueDecl* each) { return all.contains(each); });
}

const ValueDecl* Uses::outerNamed(StringRef name) const {
  const auto isQualified = [](const Use& use) {
    const auto* member = dyn_cast<MemberExpr>(use.name);
    return member ? !member->isImplicitAccess() || member->hasQualifier()
                  : cast<DeclRefExpr>(use.name)->hasQualifier();
  };
  const ValueDecl* found = nullptr;
  for (const auto& [variable, uses] : all) {
    if (identifierOf(*variable) != name || declared.contains(variable)) continue;
    if (found || llvm::any_of(uses, isQualified))
      throw Stays(("'" + name + "' is in a clause, and also has a qualified name here").str());
    found = variable;
  }
  return found;
}

Assignment Assignment::of(const ValueDecl& variable, const Stmt& body) {
  return AssignmentFinder(variable).find(body);
}

} // namespace kiln::translator::offload
