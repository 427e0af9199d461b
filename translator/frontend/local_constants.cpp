#include "frontend/local_constants.hpp"

#include "frontend/containers.hpp"
#include "frontend/find_kernels.hpp"
#include "frontend/only_read.hpp"
#include "model/ir.hpp"
#include "model/print_functions.hpp"

#include <clang/AST/ExprCXX.h>
#include <llvm/IR/CFG.h>

namespace kiln::translator {
namespace {

constexpr llvm::StringLiteral guardPrefix = "_ZGV";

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

/// Whether nothing that a constant of this type leads to can change either.
bool ownsAllItReaches(clang::QualType type, unsigned depth = 0) {
  constexpr unsigned deepest = 8;
  const clang::Type& element = *type->getBaseElementTypeUnsafe();
  const clang::CXXRecordDecl* record = element.getAsCXXRecordDecl();
  if (!record) return element.isArithmeticType() || element.isEnumeralType();
  if (!record->hasDefinition() || record->hasMutableFields() || depth == deepest) return false;
  if (const std::optional<Container> container = recogniseContainer(*record))
    return llvm::is_contained({"vector", "basic_string", "valarray"}, record->getName()) &&
           ownsAllItReaches(container->element, depth + 1);
  const auto isOwned = [&](const auto& part) {
    return ownsAllItReaches(part.getType(), depth + 1);
  };
  return llvm::all_of(record->bases(), isOwned) &&
         llvm::all_of(llvm::make_pointee_range(record->fields()), isOwned);
}

/// Looks through an initialiser's code for anything that could differ from one call to the next.
class InputSearch {
public:
  InputSearch(const ParsedUnit& unit, clang::CodeGenerator& generator)
      : unit_(unit), generator_(generator) {}

  bool findsOnlyConstants(llvm::GlobalVariable& variable, llvm::GlobalVariable& guard) {
    seen_.insert(&variable);
    for (llvm::User* user : guard.users())
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(user);
          call && calleeName(*call) == "__cxa_guard_acquire")
        pending_.push_back(call->getParent()->getTerminator()->getSuccessor(0));
    if (pending_.empty()) return false;
    while (!pending_.empty())
      if (llvm::Value* next = pending_.pop_back_val();
          seen_.insert(next).second && !visit(*next, guard))
        return false;
    return true;
  }

private:
  bool visit(llvm::Value& value, const llvm::GlobalVariable& guard) {
    if (auto* block = llvm::dyn_cast<llvm::BasicBlock>(&value)) {
      for (llvm::Instruction& instruction : *block) {
        if (llvm::is_contained(instruction.operand_values(), &guard)) return true; // It ends here.
        llvm::append_range(pending_, instruction.operand_values());
      }
    } else if (auto* function = llvm::dyn_cast<llvm::Function>(&value)) {
      if (function->empty()) return computesOnlyAValue(*function);
      pending_.push_back(&function->front());
    } else if (auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&value)) {
      return visitGlobal(*global);
    } else if (auto* constant = llvm::dyn_cast<llvm::Constant>(&value)) {
      llvm::append_range(pending_, constant->operand_values());
    }
    return true;
  }

  /// For a function with no body. Any other of a library's does, or else a kernel may not call it.
  [[nodiscard]] bool computesOnlyAValue(const llvm::Function& function) const {
    const llvm::StringRef name = function.getName();
    const clang::Decl* declaration = generator_.GetDeclForMangledName(name);
    return !name.starts_with("kiln_builtin_") && !findPrintFunction(name) &&
           !(declaration && isUserCode(declaration->getLocation(), unit_));
  }

  bool visitGlobal(llvm::GlobalVariable& global) {
    const auto* variable =
        llvm::dyn_cast_or_null<clang::VarDecl>(generator_.GetDeclForMangledName(global.getName()));
    if (global.isConstant() && global.hasInitializer()) {
      pending_.push_back(global.getInitializer());
      return true;
    }
    if (!variable) return global.getName().starts_with(guardPrefix) || global.isConstant();
    return ownsAllItReaches(variable->getType()) &&
           (isDeclaredConstant(*variable) || isOnlyRead(*variable, unit_));
  }

  const ParsedUnit& unit_;
  clang::CodeGenerator& generator_;
  llvm::SmallVector<llvm::Value*> pending_;
  llvm::DenseSet<const llvm::Value*> seen_;
};

} // namespace

llvm::GlobalVariable* guardOf(llvm::GlobalVariable& global) {
  return global.getParent()->getNamedGlobal((guardPrefix + global.getName().substr(2)).str());
}

void recomputeOnEachCall(llvm::GlobalVariable& global, const clang::VarDecl& variable,
                         const ParsedUnit& unit, clang::CodeGenerator& generator) {
  if (!variable.isStaticLocal() || !variable.getType()->isArithmeticType() ||
      !variable.getType()->isScalarType() || dependsOnCall(variable.getInit()))
    return;
  llvm::Function* function = onlyUser(global);
  llvm::GlobalVariable* guard = guardOf(global);
  if (!function || !guard || onlyUser(*guard) != function ||
      !(isDeclaredConstant(variable) || isOnlyRead(variable, unit)) ||
      !InputSearch(unit, generator).findsOnlyConstants(global, *guard))
    return;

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
