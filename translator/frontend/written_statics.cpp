#include "frontend/written_statics.hpp"

#include <clang/AST/RecursiveASTVisitor.h>
#include <llvm/ADT/SetVector.h>

namespace kiln::translator {
namespace {

using namespace clang;

bool isReadOnlyView(QualType type) {
  if (type->isPointerType()) type = type->getPointeeType();
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return type.isConstQualified() &&
         !(record && record->hasDefinition() && record->hasMutableFields());
}

/// A standard container's non-const accessors write nothing themselves.
bool isElementAccess(const Decl* callee) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
  if (!method || !method->getParent()->isInStdNamespace()) return false;
  const StringRef container = method->getParent()->getName();
  const std::string name = method->getNameAsString();
  return (container == "array" || container == "vector" || container == "basic_string") &&
         (name == "operator[]" || name == "at" || name == "front" || name == "back" ||
          name == "data");
}

/// Whether `parent` designates what `child` does, or a part of it.
bool passesThrough(const Stmt& parent, const Expr& child) {
  if (const auto* cast = dyn_cast<ImplicitCastExpr>(&parent))
    return llvm::is_contained(
        {CK_ArrayToPointerDecay, CK_NoOp, CK_DerivedToBase, CK_UncheckedDerivedToBase},
        cast->getCastKind());
  if (const auto* member = dyn_cast<MemberExpr>(&parent))
    return isa<FieldDecl>(member->getMemberDecl()) || isElementAccess(member->getMemberDecl());
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(&parent))
    return isElementAccess(call->getCalleeDecl()) && call->getArg(0) == &child;
  if (const auto* call = dyn_cast<CXXMemberCallExpr>(&parent)) return call->getCallee() == &child;
  if (const auto* unary = dyn_cast<UnaryOperator>(&parent))
    return unary->getOpcode() == UO_Deref || unary->getOpcode() == UO_AddrOf;
  if (const auto* binary = dyn_cast<BinaryOperator>(&parent))
    return binary->isAdditiveOp() && binary->getType()->isPointerType();
  return isa<ParenExpr, ArraySubscriptExpr, ConditionalOperator>(parent);
}

bool isReadingLoop(const CXXForRangeStmt& loop) {
  const QualType type = loop.getLoopVariable()->getType();
  return !type->isReferenceType() || isReadOnlyView(type.getNonReferenceType());
}

/// A local pointer or reference, through which a static variable could be written.
bool isAlias(const VarDecl& variable) {
  return variable.hasLocalStorage() &&
         (variable.getType()->isPointerType() || variable.getType()->isReferenceType());
}

/// The local pointer or reference that `parent` sets to `child`, if any.
const VarDecl* receivingAlias(const Stmt& parent, const Expr& child) {
  const VarDecl* receiver = nullptr;
  if (const auto* declarations = dyn_cast<DeclStmt>(&parent)) {
    for (const Decl* declaration : declarations->decls())
      if (const auto* variable = dyn_cast<VarDecl>(declaration);
          variable && variable->getInit() == &child)
        receiver = variable;
  } else if (const auto* call = dyn_cast<CallExpr>(&parent);
             call && !isa<CXXOperatorCallExpr>(call)) {
    const FunctionDecl* callee =
        call->getDirectCallee() ? call->getDirectCallee()->getDefinition() : nullptr;
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
    if (callee && !(method && method->isVirtual()))
      for (const auto& [argument, parameter] : llvm::zip(call->arguments(), callee->parameters()))
        if (argument == &child) receiver = parameter;
  }
  return receiver && isAlias(*receiver) ? receiver : nullptr;
}

class Finder : public RecursiveASTVisitor<Finder> {
public:
  static bool shouldVisitTemplateInstantiations() { return true; }
  static bool shouldVisitImplicitCode() { return true; }

  bool dataTraverseStmtPre(Stmt* statement) {
    parents_.push_back(statement);
    return true;
  }
  bool dataTraverseStmtPost(Stmt* /*statement*/) {
    parents_.pop_back();
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr* use) {
    const auto* variable = dyn_cast<VarDecl>(use->getDecl());
    if (variable && (variable->hasGlobalStorage() || isAlias(*variable)) &&
        use->isNonOdrUse() != NOUR_Unevaluated && !isRead(*use, *variable->getCanonicalDecl()))
      written_.insert(variable->getCanonicalDecl());
    return true;
  }

  /// A write through an alias is one of all that it may refer to.
  llvm::DenseSet<const VarDecl*> finish() {
    for (std::size_t next = 0; next < written_.size(); ++next)
      written_.set_union(origins_.lookup(written_[next]));
    return {written_.begin(), written_.end()};
  }

private:
  bool isRead(const Expr& use, const VarDecl& variable) {
    const Expr* place = &use;
    // What is done to a local pointer itself does not matter, only what is done with its value.
    bool isPointerItself = isAlias(variable) && variable.getType()->isPointerType();
    for (std::size_t depth = parents_.size() - 1; depth-- > 0;
         place = cast<Expr>(parents_[depth])) {
      const Stmt& parent = *parents_[depth];
      // The pattern's instantiations are visited too, and say what a dependent use does.
      if (const auto* outer = dyn_cast<Expr>(&parent); outer && outer->isTypeDependent())
        return true;
      const auto* conversion = dyn_cast<ImplicitCastExpr>(&parent);
      const bool isLoad = conversion && conversion->getCastKind() == CK_LValueToRValue;
      if (isPointerItself) {
        if (!isLoad) return false;
        isPointerItself = false;
        continue;
      }
      if (isLoad || (conversion && isReadOnlyView(conversion->getType()))) return true;
      if (const auto* loop = depth > 0 ? dyn_cast<CXXForRangeStmt>(parents_[depth - 1]) : nullptr)
        if (loop->getRangeStmt() == &parent) return isReadingLoop(*loop);
      if (const VarDecl* alias = receivingAlias(parent, *place)) {
        origins_[alias->getCanonicalDecl()].push_back(&variable);
        return true;
      }
      if (!passesThrough(parent, *place)) return false;
    }
    return false;
  }

  std::vector<const Stmt*> parents_;
  llvm::SetVector<const VarDecl*> written_;
  llvm::DenseMap<const VarDecl*, std::vector<const VarDecl*>> origins_;
};

} // namespace

llvm::DenseSet<const VarDecl*> findWrittenStatics(const ParsedUnit& unit) {
  Finder finder;
  finder.TraverseAST(unit.context());
  return finder.finish();
}

} // namespace kiln::translator
