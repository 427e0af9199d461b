//   load (getelementptr (@table, 8))    =>    %p = getelementptr @table, 8
//                                             load %p
#include "passes/simplify/expand_constants.hpp"

#include "model/ir.hpp"

namespace kiln::translator {

using namespace llvm;

void expandConstants(Function& function) {
  std::vector<Instruction*> pending = instructionsOf<Instruction>(function);
  while (!pending.empty()) {
    Instruction* user = pending.back();
    pending.pop_back();
    for (Use& operand : user->operands()) {
      const auto* expression = dyn_cast<ConstantExpr>(operand);
      if (!expression) continue;
      Instruction* expanded = pending.emplace_back(expression->getAsInstruction());
      expanded->setDebugLoc(user->getDebugLoc());
      if (auto* phi = dyn_cast<PHINode>(user)) {
        expanded->insertBefore(phi->getIncomingBlock(operand)->getTerminator()->getIterator());
        phi->setIncomingValueForBlock(phi->getIncomingBlock(operand), expanded);
      } else {
        expanded->insertBefore(user->getIterator());
        operand = expanded;
      }
    }
  }
}

} // namespace kiln::translator
