// Replaces library code that no device can run:
//
//   call @strlen(%s)                      =>    call @kiln_lib_strlen(%s)
//   std::sort, which recurses             =>    its own heap sort
//   std::stable_sort, which allocates     =>    its own insertion sort
#include "passes/inline/substitute_library.hpp"

#include "passes/support/markers.hpp"

#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

namespace kiln::translator {
namespace {

using namespace llvm;

Function* findCallee(Function& function, StringRef symbolPrefix) {
  for (const CallBase* call : instructionsOf<CallBase>(function))
    if (calleeName(*call).starts_with(symbolPrefix)) return call->getCalledFunction();
  return nullptr;
}

/// Introsort falls back on heap sort at a recursion limit, so a limit of 0 removes the recursion.
void forceHeapSort(Function& introsort) {
  for (Argument& argument : introsort.args())
    if (argument.getName() == "__depth_limit")
      argument.replaceAllUsesWith(Constant::getNullValue(argument.getType()));
}

/// Insertion sort is stable, and is what the library uses itself for short ranges.
void forceInsertionSort(CallBase& call) {
  Function* inPlace = findCallee(*call.getCalledFunction(), "_ZSt21__inplace_stable_sort");
  Function* insertion = inPlace ? findCallee(*inPlace, "_ZSt16__insertion_sort") : nullptr;
  if (insertion && insertion->getFunctionType() == call.getFunctionType())
    call.setCalledFunction(insertion);
}

/// `uniform_int_distribution` recurses once for each further draw that a wide range needs. Four
/// draws give 64 bits from any generator of 16 or more.
void unrollRecursion(Function& function) {
  constexpr int draws = 4;
  const auto recursiveCalls = [&](Function& copy) { return callsOf(copy, function.getName()); };
  if (recursiveCalls(function).size() != 1) return;
  std::vector<Function*> levels{&function};
  for (int level = 1; level < draws; ++level) {
    ValueToValueMapTy copied;
    levels.push_back(CloneFunction(&function, copied));
  }
  for (const auto& [outer, inner] : zip(levels, drop_begin(levels)))
    recursiveCalls(*outer)[0]->setCalledFunction(inner);
  CallInst& deepest = *recursiveCalls(*levels.back())[0];
  insertMarker(deepest, failFunction,
               "needed more than four draws from its generator for one integer")
      .setDoesNotReturn();
  changeToUnreachable(&deepest);
}

/// Debug mode's iterators take a lock only to guard their container's list of them.
void dropIteratorLocks(Function& function) {
  for (CallBase* call : instructionsOf<CallBase>(function)) {
    if (!calleeName(*call).starts_with("_ZN9__gnu_cxx13__scoped_lock")) continue;
    if (auto* invoke = dyn_cast<InvokeInst>(call)) call = changeToCall(invoke);
    call->eraseFromParent();
  }
}

} // namespace

void substituteLibrary(Function& function) {
  if (function.getName().starts_with("_ZSt16__introsort_loop")) forceHeapSort(function);
  if (function.getName().starts_with("_ZNSt24uniform_int_distribution")) unrollRecursion(function);
  if (function.getName().starts_with("_ZN11__gnu_debug14_Safe_iterator"))
    dropIteratorLocks(function);
  for (CallBase* call : instructionsOf<CallBase>(function)) {
    const Function* callee = call->getCalledFunction();
    if (!callee) continue;
    if (callee->getName().starts_with("_ZSt13__stable_sortI")) forceInsertionSort(*call);
    Function* own = function.getParent()->getFunction((libraryPrefix + callee->getName()).str());
    if (own && callee->isDeclarationForLinker() &&
        own->getFunctionType() == call->getFunctionType())
      call->setCalledFunction(own);
  }
}

} // namespace kiln::translator
