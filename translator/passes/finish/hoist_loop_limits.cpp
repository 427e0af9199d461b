// Loop-invariant code motion, for just what scalar evolution needs to count a loop:
//
//   for (k = 0; k < size[1] / 2; ++k)    =>    end = size[1] / 2; for (k = 0; k < end; ++k)
#include "passes/finish/hoist_loop_limits.hpp"

#include "model/ir.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace kiln::translator {
namespace {

using namespace llvm;

class LimitHoister {
public:
  explicit LimitHoister(Function& function) : dominators_(function), loops_(dominators_) {
    for (const Access& access : accessesOf(function))
      if (access.stored) written_.insert(&arrayOfElement(*access.pointer()));
  }

  bool run() {
    for (Loop* loop : loops_.getLoopsInPreorder()) {
      if (!loop->getLoopPreheader() &&
          !InsertPreheaderForLoop(loop, &dominators_, &loops_, nullptr, false))
        continue;
      seen_.clear();
      exits_.clear();
      loop->getExitingBlocks(exits_);
      for (BasicBlock* exiting : exits_) hoistOperands(*exiting->getTerminator(), *loop);
      for (PHINode& phi : loop->getHeader()->phis())
        if (phi.getType()->isIntegerTy()) hoistOperands(phi, *loop);
    }
    return changed_;
  }

private:
  void hoistOperands(Instruction& user, Loop& loop) {
    for (Value* operand : user.operand_values()) {
      auto* each = dyn_cast<Instruction>(operand);
      if (!each || isa<PHINode>(each) || !loop.contains(each) || !seen_.insert(each).second)
        continue;
      hoistOperands(*each, loop);
      if (!loop.hasLoopInvariantOperands(each) || !canMove(*each)) continue;
      each->moveBefore(*loop.getLoopPreheader(),
                       loop.getLoopPreheader()->getTerminator()->getIterator());
      if (isa<LoadInst>(each))
        each->setMetadata(hoistedMetadata, MDNode::get(each->getContext(), {}));
      changed_ = true;
    }
  }

  [[nodiscard]] bool canMove(const Instruction& instruction) const {
    const auto* load = dyn_cast<LoadInst>(&instruction);
    if (load ? !load->isSimple() || written_.contains(&arrayOfElement(*load->getPointerOperand()))
             : instruction.mayReadOrWriteMemory())
      return false;
    // What comes before every way out would have run anyway.
    return (!load && isSafeToSpeculativelyExecute(&instruction)) ||
           (!instruction.mayHaveSideEffects() && all_of(exits_, [&](const BasicBlock* exiting) {
             return dominators_.dominates(instruction.getParent(), exiting);
           }));
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  DenseSet<const Value*> written_;
  DenseSet<const Instruction*> seen_;
  SmallVector<BasicBlock*> exits_;
  bool changed_ = false;
};

} // namespace

bool hoistLoopLimits(Function& function) { return LimitHoister(function).run(); }

} // namespace kiln::translator
