//   kiln.check(i < n, i, n);            if (!(i < n)) goto failed;    // site 0
//   ...                           =>    ...
//   kiln.fail("threw Error");           goto failed;                  // site 1
//                                       failed: recordFailure(site, index, size); return;
//
// The site is a phi. It indexes `failureSites`, from which the host makes its message. A call of
// `exit` is a site too, whose index is the status.
#include "passes/failures/lower_failures.hpp"

#include "model/refusal.hpp"
#include "passes/failures/vote_at_barriers.hpp"
#include "passes/support/markers.hpp"

#include <llvm/Transforms/Utils/Local.h>

namespace kiln::translator {
namespace {

using namespace llvm;

bool alwaysHolds(const CallInst& check) {
  const auto* known = dyn_cast<ConstantInt>(check.getArgOperand(0));
  return known && known->isOne();
}

} // namespace

bool removeIndexChecks(Function& function) {
  bool couldFail = false;
  for (CallInst* check : callsOf(function, indexCheckFunction)) {
    couldFail |= !alwaysHolds(*check);
    check->eraseFromParent();
  }
  return couldFail;
}

void lowerFailures(LoweredVariant& variant, const Kernel& kernel, const DeviceUnit& unit) {
  Function& function = *variant.function;
  std::vector<CallInst*> markers = callsOf(function, failFunction);
  append_range(markers, callsOf(function, "exit"));
  for (CallInst* check : callsOf(function, indexCheckFunction)) {
    if (alwaysHolds(*check))
      check->eraseFromParent();
    else
      markers.push_back(check);
  }
  if (markers.empty()) return;

  // A shuffle would wait for ever for an item that has failed.
  for (CallInst* query : callsOf(function, shuffleWidthFunction))
    replaceInstruction(*query, Constant::getNullValue(query->getType()));

  Builder builder(BasicBlock::Create(function.getContext(), "failed", &function));
  BasicBlock* failed = builder.GetInsertBlock();
  const std::array<PHINode*, 3> details{builder.CreatePHI(builder.getInt32Ty(), 0, "$site."),
                                        builder.CreatePHI(builder.getInt64Ty(), 0, "$bad_index."),
                                        builder.CreatePHI(builder.getInt64Ty(), 0, "$bad_size.")};
  callLibrary(builder, "recordFailure", {details[0], details[1], details[2]});
  ReturnInst* stop = builder.CreateRetVoid();

  // From the end, as each check splits its block and moves what follows.
  for (CallInst* marker : reverse(markers)) {
    const bool isCheck = calleeName(*marker) == indexCheckFunction;
    const detail::Ending ending = calleeName(*marker) == "exit"        ? detail::Ending::Exit
                                  : marker->hasFnAttr(abortsAttribute) ? detail::Ending::Abort
                                                                       : detail::Ending::Error;
    Value* index = isCheck ? marker->getArgOperand(1)
                   : ending == detail::Ending::Exit
                       ? Builder(marker).CreateSExt(marker->getArgOperand(0), builder.getInt64Ty())
                       : builder.getInt64(0);
    const Location place = userLocation(marker->getDebugLoc(), kernel, unit);
    BasicBlock* block = marker->getParent();
    BasicBlock* rest = block->splitBasicBlock(marker);
    details[0]->addIncoming(builder.getInt32(variant.failureSites.size()), block);
    variant.failureSites.push_back(
        {place.file, place.line,
         isCheck ? "used an index that is out of range" : subjectOf(*marker),
         isCheck ? subjectOf(*marker) : "", ending});
    details[1]->addIncoming(index, block);
    details[2]->addIncoming(isCheck ? marker->getArgOperand(2) : builder.getInt64(0), block);

    block->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(block);
    builder.CreateCondBr(isCheck ? marker->getArgOperand(0) : builder.getFalse(), rest, failed);
    marker->eraseFromParent();
  }
  voteAtBarriers(function, *stop);
}

} // namespace kiln::translator
