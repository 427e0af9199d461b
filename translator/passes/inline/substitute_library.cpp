// Replaces library code that no device can run:
//
//   call @strlen(%s)                      =>    call @kiln_lib_strlen(%s)
//   std::sort, which recurses             =>    its own heap sort
//   std::stable_sort, which allocates     =>    its own insertion sort
//
// Every standard library's sorts have such a path, for short ranges or as a last resort. It is
// right for any range, so the test that leads to it becomes a constant:
//
//   if (depth == 0) heapSort(); else recurse();    =>    if (true) heapSort(); else recurse();
#include "passes/inline/substitute_library.hpp"

#include "passes/support/markers.hpp"

#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <array>

namespace kiln::translator {
namespace {

using namespace llvm;

enum class Action : std::uint8_t {
  Take,  ///< The last test before the call always leads to it.
  Avoid, ///< It never does.
  Drop,  ///< The call is removed.
};

/// What to do with the calls of one of the library's functions in another. The names are those of
/// `libraryName`.
struct Rule {
  StringLiteral caller;
  Action action;
  StringLiteral callee;
};

constexpr std::array rules{
    // libstdc++, which from release 16 has a second copy of each sort for ranges.
    Rule{"__introsort_loop", Action::Take, "__partial_sort"},
    Rule{"__inplace_stable_sort", Action::Take, "__insertion_sort"},
    Rule{"__stable_sort", Action::Drop, "_Temporary_buffer"},
    Rule{"__stable_sort", Action::Avoid, "__stable_sort_adaptive"},
    Rule{"__stable_sort", Action::Take, "__inplace_stable_sort"},
    Rule{"__stable_sort_fn", Action::Drop, "_Temporary_buffer"},
    Rule{"__stable_sort_fn", Action::Avoid, "__stable_sort_adaptive"},
    Rule{"__stable_sort_fn", Action::Take, "__inplace_stable_sort"},
    // Debug mode's iterators take a lock only to guard their container's list of them.
    Rule{"_Safe_iterator", Action::Drop, "__scoped_lock"},
    // libc++
    Rule{"__introsort", Action::Take, "__partial_sort"},
    Rule{"__stable_sort", Action::Take, "__insertion_sort"},
    Rule{"__stable_sort_impl", Action::Avoid, "get_temporary_buffer"},
    Rule{"__stable_sort_impl", Action::Avoid, "__allocate_unique_temporary_buffer"},
};

/// The first name in a symbol of the standard library that is not a namespace: a function's own, or
/// its class's. It is empty for other symbols.
StringRef libraryName(StringRef symbol) {
  if (!symbol.consume_front("_Z")) return "";
  if (symbol.consume_front("N")) symbol.consume_front("K");
  if (!symbol.consume_front("St") && !symbol.consume_front("9__gnu_cxx") &&
      !symbol.consume_front("11__gnu_debug"))
    return "";
  for (std::size_t length = 0; !symbol.consumeInteger(10, length);) {
    const StringRef name = symbol.take_front(length);
    if (!is_contained<StringRef>({"__1", "ranges", "__detail"}, name)) return name;
    symbol = symbol.substr(length);
  }
  return "";
}

void decideLastTest(CallBase& call, bool leadsToCall) {
  for (BasicBlock* block = call.getParent(); BasicBlock* before = block->getSinglePredecessor();
       block = before) {
    auto* branch = dyn_cast<BranchInst>(before->getTerminator());
    if (!branch || !branch->isConditional()) continue;
    const bool isFirst = branch->getSuccessor(0) == block;
    return branch->setCondition(ConstantInt::getBool(call.getContext(), isFirst == leadsToCall));
  }
}

void apply(const Rule& rule, Function& function) {
  for (CallBase* call : instructionsOf<CallBase>(function)) {
    if (libraryName(calleeName(*call)) != rule.callee) continue;
    if (rule.action != Action::Drop) {
      decideLastTest(*call, rule.action == Action::Take);
    } else if (call->use_empty()) {
      if (auto* invoke = dyn_cast<InvokeInst>(call)) call = changeToCall(invoke);
      call->eraseFromParent();
    }
  }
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

} // namespace

void substituteLibrary(Function& function) {
  const StringRef name = libraryName(function.getName());
  bool hasRules = false;
  for (const Rule& rule : rules) {
    if (rule.caller != name) continue;
    apply(rule, function);
    hasRules = true;
  }
  // Now, so that the inliner never visits what the other paths call.
  if (hasRules) removeUnreachableBlocks(function);
  if (name == "uniform_int_distribution") unrollRecursion(function);
  for (CallBase* call : instructionsOf<CallBase>(function)) {
    const Function* callee = call->getCalledFunction();
    if (!callee) continue;
    Function* own = function.getParent()->getFunction((libraryPrefix + callee->getName()).str());
    if (own && callee->isDeclarationForLinker() &&
        own->getFunctionType() == call->getFunctionType())
      call->setCalledFunction(own);
  }
}

} // namespace kiln::translator
