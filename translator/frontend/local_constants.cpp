#include "frontend/local_constants.hpp"

#include "model/ir.hpp"

#include <clang/AST/ExprCXX.h>

namespace kiln::translator {
namespace {

bool dependsOnCall(const clang::Stmt* statement) {
  if (!statement) return false;
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(statement)) {
    const clang::VarDecl* variable = name->getDecl()->getPotentiallyDecomposedVarDecl();
    if (variable && variable->hasLocalStorage() && !name->isNonOdrUse()) return true;
  }
  return llvm::isa<clang::CXXThisExpr>(statement) ||
         llvm::any_of(statement->children(), dependsOnCall);
}

llvm::Function* onlyUser(llvm::GlobalVariable& global) {
  llvm::Function* only = nullptr;
  for (llvm::User* user : global.users()) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    if (!instruction || (only && only != instruction->getFunction())) return nullptr;
    only = instruction->getFunction();
  }
  return only;
}

} // namespace

void recomputeOnEachCall(llvm::GlobalVariable& global, const clang::VarDecl& variable) {
  if (!variable.isStaticLocal() || !variable.getType()->isArithmeticType() ||
      !variable.getType()->isScalarType() || dependsOnCall(variable.getInit()))
    return;
  llvm::Function* function = onlyUser(global);
  llvm::GlobalVariable* guard =
      global.getParent()->getNamedGlobal("_ZGV" + global.getName().substr(2).str());
  if (!function || !guard || onlyUser(*guard) != function) return;

  // The guard now always says that the variable has yet to be initialised, and that we may do it.
  for (llvm::User* user : llvm::make_early_inc_range(guard->users())) {
    auto& use = *llvm::cast<llvm::Instruction>(user);
    replaceInstruction(
        use, use.getType()->isVoidTy()
                 ? nullptr
                 : llvm::ConstantInt::get(use.getType(), llvm::isa<llvm::LoadInst>(use) ? 0 : 1));
  }
  global.replaceAllUsesWith(
      Builder(&function->getEntryBlock().front()).CreateAlloca(global.getValueType()));
}

} // namespace kiln::translator
