#include "frontend/only_read.hpp"

#include "frontend/reach.hpp"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/ParentMapContext.h>
#include <clang/AST/StmtCXX.h>

namespace kiln::translator {
namespace {

using namespace clang;

bool areUsesReads(const VarDecl& variable);

bool isStdArray(const CXXRecordDecl& record) {
  return record.isInStdNamespace() && record.getName() == "array";
}

bool isStandard(const FunctionDecl* callee, std::initializer_list<StringRef> names) {
  if (!callee) return false;
  const auto* owner = dyn_cast<CXXRecordDecl>(callee->getDeclContext());
  return (owner ? isStdArray(*owner) : callee->isInStdNamespace()) &&
         llvm::is_contained(names, callee->getNameAsString());
}

template <class Parent, class Child>
const Parent* parentOf(const Child& child, ASTContext& context) {
  const DynTypedNodeList parents = context.getParents(child);
  return parents.empty() ? nullptr : parents[0].get<Parent>();
}

/// Whether `range` is the hidden reference of a range-based loop that only reads the elements.
bool isReadingLoop(const VarDecl& range) {
  ASTContext& context = range.getASTContext();
  const auto* declaration = parentOf<DeclStmt>(range, context);
  const auto* loop = declaration ? parentOf<CXXForRangeStmt>(*declaration, context) : nullptr;
  const CXXRecordDecl* record = range.getType().getNonReferenceType()->getAsCXXRecordDecl();
  if (!loop || loop->getRangeStmt() != declaration || (record && !isStdArray(*record)))
    return false;
  const VarDecl& element = *loop->getLoopVariable();
  if (element.getType()->isReferenceType())
    return !isa<DecompositionDecl>(element) && areUsesReads(element);
  return !record || element.getType().isTriviallyCopyableType(context);
}

/// `place` designates the variable or a part of it.
bool isRead(const Expr& place, const VarDecl& variable) {
  const DynTypedNodeList parents = variable.getASTContext().getParents(place);
  return !parents.empty() && llvm::all_of(parents, [&](const DynTypedNode& parent) {
    if (const auto* initialised = parent.get<VarDecl>()) return isReadingLoop(*initialised);
    const auto* user = parent.get<Expr>();
    if (!user) return false;
    // Its instantiations are looked at too, unless other units can make more.
    if (user->isTypeDependent()) return !variable.isExternallyVisible();
    if (const auto* conversion = dyn_cast<ImplicitCastExpr>(user))
      return conversion->getCastKind() == CK_LValueToRValue ||
             (llvm::is_contained({CK_ArrayToPointerDecay, CK_NoOp}, conversion->getCastKind()) &&
              isRead(*user, variable));
    if (const auto* copy = dyn_cast<CXXConstructExpr>(user))
      return copy->getConstructor()->isTrivial();
    if (const auto* member = dyn_cast<MemberExpr>(user))
      return isa<FieldDecl>(member->getMemberDecl())
                 ? isRead(*user, variable)
                 : isStandard(member->getMemberDecl()->getAsFunction(), {"size"});
    if (const auto* call = dyn_cast<CallExpr>(user))
      return isStandard(call->getDirectCallee(), {"size", "ssize"}) ||
             (isStandard(call->getDirectCallee(), {"operator[]"}) && isRead(*user, variable));
    return isa<ParenExpr, ArraySubscriptExpr>(user) && isRead(*user, variable);
  });
}

/// What `exportStatics` adds, which gives the address to the runtime alone.
bool isExporter(const FunctionDecl& function) {
  return function.getIdentifier() && function.getName() == "kilnAddress";
}

bool areUsesReads(const VarDecl& variable) {
  bool areReads = true;
  const auto check = [&](const Stmt& statement) {
    const auto* name = dyn_cast<DeclRefExpr>(&statement);
    const auto* member = dyn_cast<MemberExpr>(&statement);
    if (name ? name->isNonOdrUse() != NOUR_Unevaluated &&
                   declaresSameEntity(name->getDecl(), &variable)
             : member && declaresSameEntity(member->getMemberDecl(), &variable))
      areReads = areReads && isRead(cast<Expr>(statement), variable);
  };
  const auto checkDeclaration = [&](const Decl& declaration) {
    if (const auto* function = dyn_cast<FunctionDecl>(&declaration);
        function && !isExporter(*function))
      forEachStatement(*function, check);
    if (const auto* other = dyn_cast<VarDecl>(&declaration); other && !isa<ParmVarDecl>(other))
      forEachStatement(other->getInit(), check);
  };
  const DeclContext* function = variable.getParentFunctionOrMethod();
  if (function) checkDeclaration(*cast<Decl>(function));
  forEachDeclaration(function ? *function : *variable.getTranslationUnitDecl(), checkDeclaration);
  return areReads;
}

} // namespace

bool isOnlyRead(const VarDecl& variable, const ParsedUnit& unit) {
  return unit.clangErrors.empty() &&
         (variable.isStaticLocal() || !variable.isExternallyVisible()) && areUsesReads(variable);
}

} // namespace kiln::translator
