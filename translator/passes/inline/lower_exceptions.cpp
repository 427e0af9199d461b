// A device cannot unwind, so an exception ends the work-item.
//
//   if (i < 0) throw Error("bad " + std::to_string(i));
//
// `lowerExceptions` replaces the throw by a marker, and `pruneFailingPaths` then removes all that
// comes before it on that path:
//
//   if (i < 0) { s = "bad " + ...; kiln.fail("threw Error"); }
//   if (i < 0) kiln.fail("threw Error");
#include "passes/inline/lower_exceptions.hpp"

#include "model/refusal.hpp"
#include "passes/support/markers.hpp"
#include "passes/support/print_calls.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

namespace kiln::translator {
namespace {

using namespace llvm;

struct Failure {
  std::string what;
  bool isException;
};

std::string literalArgument(const CallBase& call, unsigned index) {
  StringRef text;
  const bool isLiteral = index < call.arg_size() &&
                         call.getArgOperand(index)->getType()->isPointerTy() &&
                         getConstantStringInfo(call.getArgOperand(index), text);
  return isLiteral ? text.str() : "";
}

std::string withDetail(const std::string& what, const std::string& detail) {
  return detail.empty() ? what : what + ": " + detail;
}

std::string describeThrow(const CallBase& call) {
  const std::string type = demangle(call.getArgOperand(1)->getName().split('.').first);
  std::string message;
  for (const User* user : call.getArgOperand(0)->users())
    if (const auto* constructor = dyn_cast<CallBase>(user);
        constructor && constructor != &call && constructor->arg_size() == 2)
      message = literalArgument(*constructor, 1);
  return withDetail("threw " + StringRef(type).split("typeinfo for ").second.str(), message);
}

std::optional<Failure> asFailure(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration() || !call.doesNotReturn()) return std::nullopt;
  const std::string readable = readableName(callee->getName());
  StringRef name = readable;
  if (name == "__cxa_throw") return Failure{describeThrow(call), true};
  if (name == "__assert_fail")
    return Failure{withDetail("failed an assertion", literalArgument(call, 0)), false};
  if (name == "std::__glibcxx_assert_fail")
    return Failure{withDetail("failed an assertion", literalArgument(call, 3)), false};
  if (name.consume_front("std::__throw_"))
    return name.consume_back("_fmt")
               ? Failure{"threw std::" + name.str(), true}
               : Failure{withDetail("threw std::" + name.str(), literalArgument(call, 0)), true};
  if (name.ends_with("exit") || name.contains("longjmp") || name == failFunction)
    return std::nullopt;
  return Failure{"called " + readable, !call.doesNotThrow()};
}

/// Whether a handler can let the function return normally after this call throws. A cleanup cannot,
/// nor can a handler that rethrows or terminates. `known` caches the answers.
bool handlerReturns(InvokeInst& call, DenseMap<const BasicBlock*, bool>& known) {
  const auto [entry, isNew] = known.try_emplace(call.getUnwindDest());
  if (isNew && call.getLandingPadInst()->getNumClauses() != 0)
    entry->second = any_of(depth_first(call.getUnwindDest()), [](const BasicBlock* block) {
      return isa<ReturnInst>(block->getTerminator());
    });
  return entry->second;
}

/// The marker that says that a handler would stop this failure, or null.
CallInst* catchOf(CallInst& failure) {
  auto* marker = dyn_cast_or_null<CallInst>(failure.getPrevNode());
  return marker && calleeName(*marker) == refuseFunction && problemOf(*marker) == Problem::Catch
             ? marker
             : nullptr;
}

/// Whether a block that leads only to this failure must still run: it prints, or has a call that
/// may throw to a handler instead. That handler does not matter if the failure is caught too, as
/// the kernel is then refused anyway.
bool mustStay(const BasicBlock& block, CallInst& failure, bool keepsAnyMessage) {
  return any_of(block, [&](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (!call) return false;
    const bool mayBeCaught =
        calleeName(*call) == refuseFunction || call->hasFnAttr(caughtAttribute);
    return calleeName(*call) == "printf" || (keepsAnyMessage && asPrintCall(*call)) ||
           (mayBeCaught && !catchOf(failure));
  });
}

CallInst* failureIn(BasicBlock& block) {
  auto* call = dyn_cast_or_null<CallInst>(block.getTerminator()->getPrevNode());
  return call && calleeName(*call) == failFunction ? call : nullptr;
}

/// For each block, the one failure that ends every path from it; null if there is another end.
using FailureByBlock = DenseMap<BasicBlock*, CallInst*>;

FailureByBlock findInevitableFailures(Function& function, bool keepsAnyMessage) {
  FailureByBlock inevitableFailure;
  SmallVector<BasicBlock*> pending;
  const auto learn = [&](BasicBlock& block, CallInst* failure) {
    if (failure && mustStay(block, *failure, keepsAnyMessage)) failure = nullptr;
    const auto [entry, isNew] = inevitableFailure.try_emplace(&block, failure);
    if (!isNew && (entry->second == failure || !entry->second)) return;
    if (!isNew) entry->second = nullptr;
    pending.push_back(&block);
  };
  bool canFail = false;
  for (BasicBlock& block : function) {
    canFail |= failureIn(block) != nullptr;
    if (isa<ReturnInst>(block.getTerminator()))
      learn(block, nullptr);
    else if (isa<UnreachableInst>(block.getTerminator()))
      learn(block, failureIn(block));
  }
  while (canFail && !pending.empty()) {
    BasicBlock* block = pending.pop_back_val();
    for (BasicBlock* predecessor : predecessors(block))
      learn(*predecessor, inevitableFailure[block]);
  }
  return inevitableFailure;
}

bool cutToFailures(Function& function, const FailureByBlock& inevitableFailure) {
  std::vector<std::pair<Instruction*, SmallVector<Instruction*, 2>>> cuts;
  for (BasicBlock& block : function) {
    CallInst* failure = inevitableFailure.lookup(&block);
    if (!failure) continue;
    const CallInst* caught = catchOf(*failure);
    Instruction* first = &*block.getFirstNonPHIOrDbgOrAlloca();
    if (first == (caught ? caught : failure)) continue;
    cuts.push_back({first, {}});
    if (caught) cuts.back().second.push_back(caught->clone());
    cuts.back().second.push_back(failure->clone());
  }
  for (const auto& [first, markers] : cuts) {
    for (Instruction* marker : markers) marker->insertBefore(first->getIterator());
    changeToUnreachable(first);
  }
  if (!cuts.empty()) removeUnreachableBlocks(function);
  return !cuts.empty();
}

/// Whether it is more than plain arithmetic, or the printing of numbers and literals.
bool isCostly(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call) return instruction.getType()->isX86_FP80Ty();
  const std::optional<PrintCall> print = asPrintCall(*call);
  if (!print)
    return call->hasFnAttr(problemAttribute) ||
           !(calleeName(*call).starts_with("kiln") || isa<IntrinsicInst>(call));
  return !print->format || print->stream == PrintCall::Stream::Other ||
         any_of(seq(print->firstArgument, print->endOfArguments), [&](unsigned index) {
           return call->getArgOperand(index)->getType()->isPointerTy() &&
                  literalArgument(*call, index).empty();
         });
}

} // namespace

void lowerExceptions(Function& function) {
  DenseMap<const BasicBlock*, bool> handlers;
  const std::vector<InvokeInst*> invokes = instructionsOf<InvokeInst>(function);
  for (InvokeInst* call : invokes)
    if (handlerReturns(*call, handlers)) setAttribute(*call, caughtAttribute);
  for (InvokeInst* call : invokes) changeToCall(call);
  function.setPersonalityFn(nullptr);

  for (BasicBlock& block : function)
    for (Instruction& instruction : block) {
      auto* call = dyn_cast<CallInst>(&instruction);
      const std::optional<Failure> failure = call ? asFailure(*call) : std::nullopt;
      if (!failure) continue;
      if (failure->isException && call->hasFnAttr(caughtAttribute))
        markProblem(insertMarker(*call, refuseFunction, ""), Problem::Catch);
      CallInst& marker = insertMarker(*call, failFunction, failure->what);
      marker.setDoesNotReturn();
      if (failure->isException) setAttribute(marker, throwsAttribute);
      if (calleeName(*call) == "abort") setAttribute(marker, abortsAttribute);
      changeToUnreachable(call);
      break;
    }
  removeUnreachableBlocks(function);
}

void pruneFailingPaths(Function& function) {
  cutToFailures(function, findInevitableFailures(function, true));
}

bool pruneCostlyMessages(Function& function) {
  FailureByBlock inevitable = findInevitableFailures(function, false);
  DenseSet<const CallInst*> costly;
  for (const auto& [block, failure] : inevitable)
    if (failure && any_of(*block, isCostly)) costly.insert(failure);
  for (auto& [block, failure] : inevitable)
    if (!costly.contains(failure)) failure = nullptr;
  return cutToFailures(function, inevitable);
}

} // namespace kiln::translator
