#include "frontend/reach.hpp"

#include "compat/clang.hpp"
#include "frontend/find_kernels.hpp"
#include "frontend/type_walk.hpp"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

namespace kiln::translator {
namespace {

using namespace clang;

class ReachFinder {
public:
  Reach find(const ParsedUnit& unit) && {
    for (const FunctionKernel& kernel : findFunctionKernels(unit)) {
      collectNameAndDataParts(kernel.type, hostTypes_);
      add(kernel.runItem);
    }
    for (const CXXRecordDecl* record : findKernelClasses(unit)) {
      collectNameAndDataParts(compat::typeOf(*record), hostTypes_);
      add(finalRun(*record));
    }
    return std::move(*this).find(ArrayRef<const ValueDecl*>());
  }

  Reach find(const Stmt& root) && {
    forEachStatement(&root, [&](const Stmt& statement) { addUses(statement); });
    return std::move(*this).find(ArrayRef<const ValueDecl*>());
  }

  Reach find(ArrayRef<const ValueDecl*> used) && {
    for (const ValueDecl* each : used) addUse(*each, false);
    std::size_t functionsDone = 0;
    std::size_t valuesDone = 0;
    const auto visit = [&](const Stmt& statement) { addUses(statement); };
    while (functionsDone < reach_.functions.size() || valuesDone < reach_.values.size()) {
      while (functionsDone < reach_.functions.size())
        forEachStatement(*reach_.functions[functionsDone++], visit);
      while (valuesDone < reach_.values.size())
        if (const auto* variable = dyn_cast<VarDecl>(reach_.values[valuesDone++])) {
          collectNameAndDataParts(variable->getType(), hostTypes_);
          forEachStatement(variable->getAnyInitializer(), visit);
        }
      if (functionsDone == reach_.functions.size()) addOverriders();
    }
    return std::move(reach_);
  }

private:
  void add(const FunctionDecl* function) {
    if (!function || isHostOnly(*function)) return;
    if (const auto* method = dyn_cast<CXXMethodDecl>(function); method && method->isVirtual())
      virtualNames_.insert(method->getDeclName());
    const FunctionDecl* definition = function->getDefinition();
    if (!reach_.functions.insert(definition ? definition : function)) return;
    if (const auto* destructor = dyn_cast<CXXDestructorDecl>(function)) {
      for (const CXXBaseSpecifier& base : destructor->getParent()->bases()) destroy(base.getType());
      for (const FieldDecl* field : destructor->getParent()->fields()) destroy(field->getType());
    }
  }

  const CXXRecordDecl* addClass(QualType type) {
    const CXXRecordDecl* record =
        type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (!record || !record->hasDefinition()) return nullptr;
    if (reach_.classes.insert(record))
      for (const CXXBaseSpecifier& base : record->bases()) addClass(base.getType());
    return record;
  }

  void destroy(QualType type) {
    if (const CXXRecordDecl* record = addClass(type)) add(record->getDestructor());
  }

  void addUse(const ValueDecl& used, bool isConstant) {
    const auto* variable = dyn_cast<VarDecl>(&used);
    if (const auto* binding = dyn_cast<BindingDecl>(&used))
      addUse(*binding->getDecomposedDecl(), false);
    else if (const auto* field = dyn_cast<FieldDecl>(&used))
      addClass(compat::typeOf(*cast<CXXRecordDecl>(field->getParent())));
    else if (isa<EnumConstantDecl>(used) ||
             (variable && (isConstant || !variable->hasLocalStorage())))
      reach_.values.insert(&used);
    add(dyn_cast<FunctionDecl>(&used));
  }

  void addUses(const Stmt& statement) {
    if (const auto* expression = dyn_cast<Expr>(&statement)) addClass(expression->getType());
    if (const auto* name = dyn_cast<DeclRefExpr>(&statement)) {
      if (name->isNonOdrUse() != NOUR_Unevaluated)
        addUse(*name->getDecl(), name->isNonOdrUse() == NOUR_Constant);
    } else if (const auto* member = dyn_cast<MemberExpr>(&statement)) {
      addUse(*member->getMemberDecl(), false);
    } else if (const auto* construction = dyn_cast<CXXConstructExpr>(&statement)) {
      add(construction->getConstructor());
    } else if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(&statement)) {
      add(inherited->getConstructor());
    } else if (isa<CXXBindTemporaryExpr>(statement)) {
      destroy(cast<Expr>(statement).getType());
    } else if (const auto* declarations = dyn_cast<DeclStmt>(&statement)) {
      for (const Decl* declaration : declarations->decls())
        if (const auto* variable = dyn_cast<VarDecl>(declaration)) destroy(variable->getType());
    }
  }

  /// A virtual call may go to any function of its name in a class that the kernels meet.
  void addOverriders() {
    for (const TagDecl* tag : llvm::concat<const TagDecl* const>(
             SmallVector<const TagDecl*>(reach_.classes.getArrayRef()), hostTypes_.tags))
      if (const auto* record = dyn_cast<CXXRecordDecl>(tag);
          record && record->hasDefinition() && record->isDynamicClass())
        for (const CXXMethodDecl* method : record->getDefinition()->methods())
          if (method->isVirtual() && virtualNames_.contains(method->getDeclName())) add(method);
  }

  Reach reach_;
  TypeParts hostTypes_;
  llvm::DenseSet<DeclarationName> virtualNames_;
};

void visitWithContents(Decl& declaration, llvm::function_ref<void(Decl&)> visit) {
  visit(declaration);
  if (const auto* scope = dyn_cast<DeclContext>(&declaration)) forEachDeclaration(*scope, visit);
  const auto visitInstances = [&](const auto* generic) {
    if (!generic) return;
    visitWithContents(*generic->getTemplatedDecl(), visit);
    if (generic->isCanonicalDecl())
      for (Decl* instance : generic->specializations()) visitWithContents(*instance, visit);
  };
  visitInstances(dyn_cast<ClassTemplateDecl>(&declaration));
  visitInstances(dyn_cast<FunctionTemplateDecl>(&declaration));
  visitInstances(dyn_cast<VarTemplateDecl>(&declaration));
  if (const auto* befriending = dyn_cast<FriendDecl>(&declaration))
    if (NamedDecl* befriended = befriending->getFriendDecl();
        befriended && befriended->getAsFunction())
      visitWithContents(*befriended, visit);
}

} // namespace

Reach findReach(const ParsedUnit& unit) { return ReachFinder().find(unit); }

Reach findReach(ArrayRef<const ValueDecl*> used) { return ReachFinder().find(used); }

Reach findReach(const Stmt& statement) { return ReachFinder().find(statement); }

std::vector<const VarDecl*> staticVariables(const Reach& reach) {
  std::vector<const VarDecl*> variables;
  for (const ValueDecl* value : reach.values)
    if (const auto* variable = dyn_cast<VarDecl>(value);
        variable && variable->hasGlobalStorage() && !variable->isTemplated())
      variables.push_back(variable);
  return variables;
}

void forEachStatement(const Stmt* statement, llvm::function_ref<void(const Stmt&)> visit) {
  if (!statement) return;
  visit(*statement);
  if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(statement))
    forEachStatement(argument->getExpr(), visit);
  if (const auto* initialiser = dyn_cast<CXXDefaultInitExpr>(statement))
    forEachStatement(initialiser->getExpr(), visit);
  if (const auto* list = dyn_cast<InitListExpr>(statement))
    forEachStatement(list->getArrayFiller(), visit);
  for (const Stmt* child : statement->children()) forEachStatement(child, visit);
}

void forEachStatement(const FunctionDecl& function, llvm::function_ref<void(const Stmt&)> visit) {
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function))
    for (const CXXCtorInitializer* initialiser : constructor->inits())
      forEachStatement(initialiser->getInit(), visit);
  if (function.doesThisDeclarationHaveABody()) forEachStatement(function.getBody(), visit);
}

void forEachDeclaration(const DeclContext& scope, llvm::function_ref<void(Decl&)> visit) {
  for (Decl* declaration : scope.decls()) visitWithContents(*declaration, visit);
}

} // namespace kiln::translator
