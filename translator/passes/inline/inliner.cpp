// Bottom-up inlining. To flatten a function is to inline all of its calls, as GCC's attribute does.
//
//   int twice(int x) { return 2 * x; }
//   void kernel() { out[0] = twice(3); }    =>    void kernel() { out[0] = 6; }
//
// The call graph is walked depth first. Each function is prepared, flattened and simplified once,
// before any caller copies it. A callee that is still being visited is a recursive one.
#include "passes/inline/inliner.hpp"

#include "model/limits.hpp"
#include "model/refusal.hpp"
#include "passes/inline/fold_long_double.hpp"
#include "passes/inline/lower_exceptions.hpp"
#include "passes/inline/strip_hints.hpp"
#include "passes/inline/substitute_library.hpp"
#include "passes/support/excise.hpp"
#include "passes/support/markers.hpp"

#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace kiln::translator {
namespace {

using namespace llvm;

/// No simplification brings a call tree this large under the limit, so none is tried.
constexpr double hopelessSize = 1e3 * limits::inlinedInstructions;

Function* definedCallee(const CallBase& call) {
  Function* callee = call.getCalledFunction();
  return callee && !callee->isDeclaration() && !call.hasFnAttr(problemAttribute) ? callee : nullptr;
}

void refuseCall(CallInst& call, Problem problem) {
  setAttribute(call, subjectAttribute, quote(readableName(calleeName(call))));
  markProblem(call, problem);
}

bool mayThrow(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && (call->hasFnAttr(throwsAttribute) || call->isIndirectCall());
}

} // namespace

void Inliner::flattenEntry(Function& entry) {
  if (unsimplifiedSize(entry) > hopelessSize || visit(entry).isTooLarge)
    throw Refusal(Problem::TooLarge, "this kernel");
}

void Inliner::flattenAgain(Function& function) {
  if (!flatten(function)) throw Refusal(Problem::TooLarge, "this kernel");
}

double Inliner::unsimplifiedSize(const Function& function) {
  if (const auto [entry, isNew] = unsimplifiedSizes_.try_emplace(&function, 0); !isNew)
    return entry->second;
  double size = function.getInstructionCount();
  for (const Instruction& instruction : instructions(function))
    if (const auto* call = dyn_cast<CallBase>(&instruction); call && definedCallee(*call))
      size += unsimplifiedSize(*definedCallee(*call));
  return unsimplifiedSizes_[&function] = size;
}

bool Inliner::isUsers(const Function& function) const {
  const DISubprogram* source = function.getSubprogram();
  return source && unit_.userFiles.contains(source->getFilename());
}

PassRunner Inliner::runnerFor(const Function& function) const {
  return isUsers(function) ? run_ : PassRunner();
}

const Inliner::Summary& Inliner::visit(Function& function) {
  const auto [entry, isNew] = summaries_.try_emplace(&function);
  Summary& summary = entry->second;
  if (!isNew) return summary;

  const PassRunner run = runnerFor(function);
  run("substitute-library", substituteLibrary, function);
  run("strip-hints", stripHints, function, isUsers(function));
  run("excise-computed-gotos", exciseComputedGotos, function);
  // Before the callees are visited, so that those that only a failure needs never are.
  run("lower-exceptions", lowerExceptions, function);
  run("prune-failing-paths", pruneFailingPaths, function);
  ++depth_;
  summary.isTooLarge = !flatten(function);
  --depth_;
  summary.isFinished = true;
  summary.mayThrow = any_of(instructions(function), mayThrow);
  summary.returns = any_of(instructions(function), IsaPred<ReturnInst>);
  summary.size = function.getInstructionCount();
  return summary;
}

std::vector<CallInst*> Inliner::inlinableCalls(Function& function) {
  std::vector<CallInst*> calls;
  for (CallInst* call : instructionsOf<CallInst>(function)) {
    Function* callee = definedCallee(*call);
    if (!callee) continue;
    if (depth_ >= limits::callDepth && !summaries_.contains(callee)) {
      refuseCall(*call, Problem::TooDeep);
      continue;
    }
    const Summary& summary = visit(*callee);
    if (!summary.isFinished)
      refuseCall(*call, Problem::Recursion);
    else if (summary.isTooLarge)
      refuseCall(*call, Problem::TooLarge);
    else if (callee->isVarArg() && !isInlineViable(*callee).isSuccess())
      refuseCall(*call, Problem::Unsupported);
    else
      calls.push_back(call);
  }
  return calls;
}

/// Returns false if the result would be too large.
bool Inliner::flatten(Function& function) {
  const PassRunner run = runnerFor(function);
  // Simplifying can make an indirect call direct, so there may be several iterations.
  for (unsigned iteration = 0;; ++iteration) {
    std::vector<CallInst*> calls = inlinableCalls(function);
    if (calls.empty() && iteration > 0) return true;
    if (iteration > limits::indirectCallDepth) {
      for (CallInst* call : calls) refuseCall(*call, Problem::Recursion);
      return true;
    }

    // Callees that never return are inlined first. That exposes their failures, so the calls that
    // build their messages can be pruned instead of inlined.
    const auto fails = [&](const CallInst* call) {
      return !summaries_[call->getCalledFunction()].returns;
    };
    if (any_of(calls, fails)) {
      for (const WeakVH& call : std::vector<WeakVH>(calls.begin(), calls.end()))
        if (call && fails(cast<CallInst>(call))) inlineCall(*cast<CallInst>(call));
      run("prune-failing-paths", pruneFailingPaths, function);
      calls = inlinableCalls(function);
    }

    std::uint64_t size = function.getInstructionCount();
    for (const CallInst* call : calls) size += summaries_[call->getCalledFunction()].size;
    if (size > limits::inlinedInstructions) return false;
    // From the end, as each call splits its block and moves what follows.
    for (CallInst* call : reverse(calls)) inlineCall(*call);
    run.printAfter("inline", function);
    simplifier_.simplify(function);
    run.printAfter("simplify", function);
    run("fold-long-double", foldLongDouble, function, simplifier_);
  }
}

void Inliner::inlineCall(CallInst& call) {
  Function& callee = *call.getCalledFunction();
  if (call.hasFnAttr(caughtAttribute) && summaries_[&callee].mayThrow)
    markProblem(insertMarker(call, refuseFunction, ""), Problem::Catch);
  for (const auto& [parameter, argument] : zip(callee.args(), call.args()))
    suggestSourceName(*argument, sourceName(parameter));

  const std::string name = sourceName(call).str();
  const WeakTrackingVH result(&call);
  InlineFunctionInfo info;
  if (!InlineFunction(call, info, false, nullptr, /*InsertLifetime=*/false).isSuccess())
    return refuseCall(call, Problem::Unsupported);
  // The caller's name for the result says more than the callee's.
  if (result && isa<Instruction>(result) && !name.empty() && !isa<PHINode>(result))
    result->setName("");
  if (result) suggestSourceName(*result, name);
}

} // namespace kiln::translator
