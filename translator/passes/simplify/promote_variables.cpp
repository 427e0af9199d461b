// mem2reg for very large functions.
//
//         store 0, %k                             loop: %k = phi [0, %entry], [%next, %loop]
//   loop: %next = add (load %k), 1        =>            %next = add %k, 1
//         store %next, %k
//
// LLVM's own mem2reg computes a dominance frontier for each such variable, which visits every block
// that its stores dominate. With thousands of loops in a row, that is quadratic. `SSAUpdater`
// searches backwards from each load instead, and stops at the stores.
#include "passes/simplify/promote_variables.hpp"

#include "model/ir.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace kiln::translator {
namespace {

using namespace llvm;

bool isReassignedScalar(AllocaInst& variable) {
  const Type* type = variable.getAllocatedType();
  const auto isWholeAccess = [&](User* user) {
    const std::optional<Access> access = asAccess(*cast<Instruction>(user));
    return access && access->type == type && access->stored != &variable &&
           !access->instruction->isAtomic() && !access->instruction->isVolatile();
  };
  return (type->isIntOrPtrTy() || type->isFloatingPointTy()) && !variable.isArrayAllocation() &&
         all_of(variable.users(), isWholeAccess) &&
         count_if(variable.users(), IsaPred<StoreInst>) > 1;
}

/// `accesses` are in the order of the function's instructions.
void promoteVariable(AllocaInst& variable, ArrayRef<Instruction*> accesses) {
  Value* const uninitialised = UndefValue::get(variable.getAllocatedType());
  SSAUpdater updater;
  updater.Initialize(variable.getAllocatedType(), variable.getName());
  updater.AddAvailableValue(variable.getParent(), uninitialised);
  for (Instruction* access : accesses)
    if (auto* store = dyn_cast<StoreInst>(access))
      updater.AddAvailableValue(store->getParent(), store->getValueOperand());

  // A stored value may be one of these loads, so none is replaced until all have been looked up.
  std::vector<std::pair<Instruction*, WeakTrackingVH>> loads;
  const BasicBlock* block = variable.getParent();
  Value* current = uninitialised;
  for (Instruction* access : accesses) {
    if (std::exchange(block, access->getParent()) != access->getParent()) current = nullptr;
    if (auto* store = dyn_cast<StoreInst>(access)) {
      current = store->getValueOperand();
      continue;
    }
    if (!current) current = updater.GetValueInMiddleOfBlock(access->getParent());
    loads.emplace_back(access, current);
  }
  // Only in unreachable code can a load be its own value.
  for (const auto& [load, value] : loads)
    load->replaceAllUsesWith(value == load ? uninitialised : &*value);
  for (Instruction* access : accesses) access->eraseFromParent();
  variable.eraseFromParent();
}

} // namespace

void promoteVariables(Function& function) {
  MapVector<Value*, std::vector<Instruction*>> accesses;
  for (Instruction& instruction : function.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction);
        variable && isReassignedScalar(*variable))
      accesses[variable];
  for (Instruction& instruction : instructions(function))
    if (const auto found = accesses.find(getLoadStorePointerOperand(&instruction));
        found != accesses.end())
      found->second.push_back(&instruction);
  for (const auto& [variable, ofVariable] : accesses)
    promoteVariable(*cast<AllocaInst>(variable), ofVariable);
}

} // namespace kiln::translator
