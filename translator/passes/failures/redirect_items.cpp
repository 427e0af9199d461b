//   become_item(7, 0, 0, 100, 1, 1);    =>    id[0] = 7; ... size[0] = 100; ...
//   use(global_id(0));                        use(id[0]);
//
// The variables are `alloca`s, which the next simplification promotes.
#include "passes/failures/redirect_items.hpp"

#include "model/ir.hpp"
#include "passes/support/markers.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::translator {
namespace {

using namespace llvm;

constexpr StringLiteral becomeFunction = "kiln_builtin_become_item";
constexpr StringLiteral idFunction = "kiln_builtin_global_id";
constexpr StringLiteral sizeFunction = "kiln_builtin_global_size";
/// On a query for the id of the work-item itself.
constexpr StringLiteral ownAttribute = "kiln-own-id";

void refuseGroups(Function& function, Faults& faults) {
  if (callsOf(function, "kiln_builtin_work_alone").empty()) return;
  for (const CallInst* call : instructionsOf<CallInst>(function)) {
    StringRef name = calleeName(*call);
    if (name.consume_front("kiln_builtin_") &&
        (name == "barrier" || name.starts_with("local_") || name.contains("group")))
      faults.push_back(faultAt(*call, Problem::Unsupported, "groups inside reduce or a scan",
                               Advice::LaunchGroups));
  }
}

/// Marks the queries that no `become_item` call can reach, which keep the work-item's own id. This
/// must be decided now, as `voteAtBarriers` will put the whole function in one loop.
void markOwnQueries(Function& function, ArrayRef<CallInst*> markers) {
  df_iterator_default_set<BasicBlock*> later;
  for (CallInst* marker : markers)
    for (BasicBlock* next : successors(marker->getParent()))
      for ([[maybe_unused]] BasicBlock* visited : depth_first_ext(next, later)) continue;
  for (CallInst* query : callsOf(function, idFunction)) {
    const auto isEarlier = [&](const CallInst* marker) {
      return marker->getParent() == query->getParent() && marker->comesBefore(query);
    };
    if (!later.contains(query->getParent()) && none_of(markers, isEarlier))
      setAttribute(*query, ownAttribute);
  }
}

void failUnlessItFits(CallInst& query, Value* value) {
  Builder builder(&query);
  Value* isUnfit = builder.CreateOr(builder.CreateICmpSLT(value, query.getArgOperand(1)),
                                    builder.CreateICmpSGT(value, query.getArgOperand(2)));
  insertMarker(*SplitBlockAndInsertIfThen(isUnfit, &query, /*Unreachable=*/true), failFunction,
               "asked for an id or a size that does not fit its type");
}

/// Keeps each argument of the markers in a variable, from which the queries read.
void redirect(Function& function, ArrayRef<CallInst*> markers, bool isChecked) {
  Builder builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  Type* const wide = builder.getInt64Ty();
  std::array<Value*, std::size_t{2} * dimCount> variables{};
  for (Value*& variable : variables) variable = builder.CreateAlloca(wide);
  for (Value* variable : variables) builder.CreateStore(builder.getInt64(0), variable);
  for (CallInst* marker : markers)
    for (const auto& [argument, variable] : zip(marker->args(), variables))
      Builder(marker).CreateStore(argument, variable);

  for (const bool isSize : {false, true})
    for (CallInst* query : callsOf(function, isSize ? sizeFunction : idFunction)) {
      if (query->hasFnAttr(ownAttribute)) continue;
      builder.SetInsertPoint(query);
      Value* value = builder.getInt64(isSize ? 1 : 0);
      for (unsigned dim = 0; dim < dimCount; ++dim)
        value = builder.CreateSelect(
            builder.CreateICmpEQ(query->getArgOperand(0), builder.getInt32(dim)),
            builder.CreateLoad(wide, variables[(isSize ? dimCount : 0) + dim]), value);
      if (isChecked) failUnlessItFits(*query, value);
      replaceInstruction(*query, value);
    }
}

} // namespace

bool redirectItems(Function& function, Faults& faults) {
  refuseGroups(function, faults);
  const std::vector<CallInst*> markers = callsOf(function, becomeFunction);
  if (markers.empty()) return false;
  // Its calls must stay as they are, but need not keep loads from being reused.
  if (Function* within = function.getParent()->getFunction(withinFunction)) {
    within->setOnlyAccessesInaccessibleMemory();
    within->setWillReturn();
  }
  markOwnQueries(function, markers);
  redirect(function, markers, true);
  return true;
}

bool finishRedirectingItems(Function& function) {
  const std::vector<CallInst*> markers = callsOf(function, becomeFunction);
  if (markers.empty()) return false;
  redirect(function, markers, false);
  for (CallInst* marker : markers) marker->eraseFromParent();
  return true;
}

} // namespace kiln::translator
