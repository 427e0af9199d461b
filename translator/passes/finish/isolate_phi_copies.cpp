// The swap problem of SSA destruction. Phis are set all at once, but C assigns in turn:
//
//   %a = phi [..], [%b, %latch]    =>    %a = phi [..], [%oldB, %latch]
//   %b = phi [..], [%a, %latch]          %b = phi [..], [%oldA, %latch]
//                                        latch: %oldB = freeze %b; %oldA = freeze %a
#include "passes/finish/isolate_phi_copies.hpp"

#include "model/ir.hpp"

namespace kiln::translator {

using namespace llvm;

void isolatePhiCopies(Function& function) {
  for (PHINode* phi : instructionsOf<PHINode>(function))
    for (const auto& [value, from] : zip(phi->incoming_values(), phi->blocks())) {
      auto* other = dyn_cast<PHINode>(value.get());
      if (other && other != phi && other->getParent() == phi->getParent())
        phi->setIncomingValueForBlock(from, Builder(from->getTerminator()).CreateFreeze(other));
    }
}

} // namespace kiln::translator
