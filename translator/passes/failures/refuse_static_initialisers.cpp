//   static int n = compute();
//
// Clang guards the initialiser, which becomes dead code when the guard is replaced by a constant:
//
//   if (load @guard == 0 && __cxa_guard_acquire(@guard)) ...    =>    if (1 == 0 && ...) ...
#include "passes/failures/refuse_static_initialisers.hpp"

#include "model/ir.hpp"

#include <llvm/Demangle/Demangle.h>

namespace kiln::translator {
namespace {

using namespace llvm;

bool isGuard(const Value& variable) {
  return isa<GlobalVariable>(variable) && variable.getName().starts_with("_ZGV");
}

std::string guardedName(const Value& guard) {
  return quote(StringRef(demangle(guard.getName())).rsplit("::").second);
}

} // namespace

bool refuseStaticInitialisers(Function& function, Faults& faults) {
  const std::size_t earlierFaults = faults.size();
  for (const CallInst* call : callsOf(function, "__cxa_guard_acquire"))
    faults.push_back(faultAt(*call, Problem::RunTimeStatic, guardedName(*call->getArgOperand(0))));
  for (LoadInst* load : instructionsOf<LoadInst>(function)) {
    const Value& guard = *load->getPointerOperand();
    if (!isGuard(guard)) continue;
    // A `thread_local` has a guard that is never acquired.
    faults.push_back(asConsequence(faultAt(*load, Problem::RunTimeStatic, guardedName(guard))));
    replaceInstruction(*load, ConstantInt::get(load->getType(), 1));
  }
  return faults.size() != earlierFaults;
}

} // namespace kiln::translator
