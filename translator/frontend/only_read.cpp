#include "frontend/only_read.hpp"

#include "frontend/find_kernels.hpp"
#include "frontend/reach.hpp"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/ParentMapContext.h>
#include <clang/AST/StmtCXX.h>

namespace kiln::translator {
namespace {

using namespace clang;

bool areUsesReads(const VarDecl& variable, llvm::DenseSet<SourceLocation>* names = nullptr);
bool isRead(const Expr& place, const VarDecl& variable);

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
  bool isCopy = true; // A row of an array of arrays decays to a pointer instead.
  forEachStatement(element.getInit(), [&](const Stmt& part) {
    if (const auto* current = dyn_cast<UnaryOperator>(&part)) isCopy &= isRead(*current, range);
  });
  return isCopy;
}

/// `place` designates the variable or a part of it.
bool isRead(const Expr& place, const VarDecl& variable) {
  const DynTypedNodeList parents = variable.getASTContext().getParents(place);
  return !parents.empty() && llvm::all_of(parents, [&](const DynTypedNode& parent) {
    if (const auto* initialised = parent.get<VarDecl>()) return isReadingLoop(*initialised);
    const auto* user = parent.get<Expr>();
    if (!user || user->containsErrors()) return false;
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

/// `names` gains the place of every name that Clang has read where the variable is in scope.
bool areUsesReads(const VarDecl& variable, llvm::DenseSet<SourceLocation>* names) {
  bool areReads = true;
  const auto check = [&](const Stmt& statement) {
    const auto* name = dyn_cast<DeclRefExpr>(&statement);
    const auto* member = dyn_cast<MemberExpr>(&statement);
    if (names && (name || member))
      names->insert(name ? name->getLocation() : member->getMemberLoc());
    if (name ? name->isNonOdrUse() != NOUR_Unevaluated &&
                   declaresSameEntity(name->getDecl(), &variable)
             : member && declaresSameEntity(member->getMemberDecl(), &variable))
      areReads = areReads && isRead(cast<Expr>(statement), variable);
  };
  const auto checkDeclaration = [&](const Decl& declaration) {
    if (names) names->insert(declaration.getLocation());
    if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
      const bool wereReads = areReads;
      forEachStatement(*function, check);
      if (isExporter(*function)) areReads = wereReads;
    }
    if (const auto* other = dyn_cast<VarDecl>(&declaration); other && !isa<ParmVarDecl>(other))
      forEachStatement(other->getInit(), check);
  };
  const DeclContext* function = variable.getParentFunctionOrMethod();
  if (function) checkDeclaration(*cast<Decl>(function));
  forEachDeclaration(function ? *function : *variable.getTranslationUnitDecl(), checkDeclaration);
  return areReads;
}

/// Whether Clang has dropped code that may name the variable, which it does in silence.
bool hasUnreadUse(const VarDecl& variable, const llvm::DenseSet<SourceLocation>& names,
                  const ParsedUnit& unit) {
  const DeclContext* function = variable.getParentFunctionOrMethod();
  const std::size_t first = unit.findToken(variable.getCanonicalDecl()->getLocation()).value_or(0);
  return llvm::any_of(llvm::drop_begin(unit.tokens, first), [&](const Token& token) {
    const SourceLocation place = token.getLocation();
    return token.is(tok::identifier) && token.getIdentifierInfo() == variable.getIdentifier() &&
           !names.contains(place) && isUserCode(place, unit) &&
           (!function || unit.isWithin(place, cast<Decl>(function)->getSourceRange()));
  });
}

bool pointsInto(const APValue& value, const VarDecl& variable) {
  const auto isInAny = [&](unsigned count, auto part) {
    return llvm::any_of(llvm::seq(count),
                        [&](unsigned index) { return pointsInto(part(index), variable); });
  };
  if (value.isLValue())
    return declaresSameEntity(value.getLValueBase().dyn_cast<const ValueDecl*>(), &variable);
  if (value.isUnion()) return value.getUnionField() && pointsInto(value.getUnionValue(), variable);
  if (value.isArray())
    return isInAny(value.getArrayInitializedElts(),
                   [&](unsigned index) { return value.getArrayInitializedElt(index); });
  return value.isStruct() && (isInAny(value.getStructNumBases(),
                                      [&](unsigned index) { return value.getStructBase(index); }) ||
                              isInAny(value.getStructNumFields(),
                                      [&](unsigned index) { return value.getStructField(index); }));
}

/// A constructor or a member's initialiser gets the address without naming the variable.
bool mayKeepItsAddress(const VarDecl& variable) {
  const CXXRecordDecl* record =
      variable.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  const VarDecl* definition = variable.getDefinition();
  if (!record || record->isTrivial() || !definition || !definition->hasInit()) return false;
  const APValue* value =
      definition->getInit()->isValueDependent() ? nullptr : definition->evaluateValue();
  return !value || pointsInto(*value, variable);
}

} // namespace

bool isOnlyRead(const VarDecl& variable, const ParsedUnit& unit) {
  if ((!variable.isStaticLocal() && variable.isExternallyVisible()) || mayKeepItsAddress(variable))
    return false;
  if (unit.clangErrors.empty()) return areUsesReads(variable);
  llvm::DenseSet<SourceLocation> names;
  return areUsesReads(variable, &names) && !hasUnreadUse(variable, names, unit);
}

} // namespace kiln::translator
