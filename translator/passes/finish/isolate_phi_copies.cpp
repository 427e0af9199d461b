#include "passes/finish/isolate_phi_copies.hpp"

#include "model/ir.hpp"

namespace kiln::translator {

using namespace llvm;

void isolatePhiCopies(Function& function) {
  for (PHINode* phi : instructionsOf<PHINode>(function))
    for (BasicBlock* from : phi->blocks()) {
      auto* other = dyn_cast<PHINode>(phi->getIncomingValueForBlock(from));
      if (other && other != phi && other->getParent() == phi->getParent())
        phi->setIncomingValueForBlock(from, Builder(from->getTerminator()).CreateFreeze(other));
    }
}

} // namespace kiln::translator
