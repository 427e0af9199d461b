#include "frontend/written_statics.hpp"

#include <clang/AST/ParentMapContext.h>
#include <clang/AST/RecursiveASTVisitor.h>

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

class Finder : public RecursiveASTVisitor<Finder> {
public:
  static bool shouldVisitTemplateInstantiations() { return true; }
  static bool shouldVisitImplicitCode() { return true; }

  bool dataTraverseStmtPre(Stmt* statement) {
    parents_.push_back(statement);
    return true;
  }
  bool dataTraverseStmtPost(Stmt*) {
    parents_.pop_back();
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr* use) {
    const auto* variable = dyn_cast<VarDecl>(use->getDecl());
    if (variable && variable->hasGlobalStorage() && use->isNonOdrUse() != NOUR_Unevaluated &&
        !isRead(*use))
      written.insert(variable->getCanonicalDecl());
    return true;
  }

  llvm::DenseSet<const VarDecl*> written;

private:
  [[nodiscard]] bool isRead(const Expr& use) const {
    const Expr* place = &use;
    for (std::size_t depth = parents_.size() - 1; depth-- > 0;) {
      const Stmt& parent = *parents_[depth];
      // The pattern's instantiations are visited too, and say what a dependent use does.
      if (const auto* outer = dyn_cast<Expr>(&parent); outer && outer->isTypeDependent())
        return true;
      if (const auto* cast = dyn_cast<ImplicitCastExpr>(&parent))
        if (cast->getCastKind() == CK_LValueToRValue || isReadOnlyView(cast->getType()))
          return true;
      if (const auto* loop = depth > 0 ? dyn_cast<CXXForRangeStmt>(parents_[depth - 1]) : nullptr)
        if (loop->getRangeStmt() == &parent) return isReadingLoop(*loop);
      if (!passesThrough(parent, *place)) return false;
      place = cast<Expr>(&parent);
    }
    return false;
  }

  std::vector<const Stmt*> parents_;
};

} // namespace

llvm::DenseSet<const VarDecl*> findWrittenStatics(const ParsedUnit& unit) {
  Finder finder;
  finder.TraverseAST(unit.context());
  return std::move(finder.written);
}

} // namespace kiln::translator
