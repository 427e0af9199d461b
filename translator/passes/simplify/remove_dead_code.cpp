// Mark-and-sweep dead-code elimination. Effects and terminators are the roots:
//
//   %sum = phi [0, %entry], [%next, %loop]
//   %next = add %sum, 1                         =>    nothing, if only they use each other
#include "passes/simplify/remove_dead_code.hpp"

#include "model/ir.hpp"

#include <llvm/ADT/SetVector.h>

namespace kiln::translator {

using namespace llvm;

void removeDeadCode(Function& function) {
  SetVector<const Instruction*> live;
  for (const Instruction& instruction : instructions(function))
    if (instruction.isTerminator() || instruction.mayHaveSideEffects()) live.insert(&instruction);
  for (std::size_t next = 0; next < live.size(); ++next)
    for (const Value* operand : live[next]->operand_values())
      if (const auto* source = dyn_cast<Instruction>(operand)) live.insert(source);

  std::vector<Instruction*> dead = instructionsOf<Instruction>(function);
  std::erase_if(dead, [&](const Instruction* instruction) { return live.contains(instruction); });
  for (Instruction* instruction : dead) instruction->dropAllReferences();
  for (Instruction* instruction : dead) instruction->eraseFromParent();
}

} // namespace kiln::translator
