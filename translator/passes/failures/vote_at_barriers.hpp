#pragma once

#include <llvm/IR/Instructions.h>

namespace kiln::translator {

/// Lets an item fail while others of its group wait at a barrier. Every barrier, every return and
/// the failure's own `stop` go to one shared pair of barriers, between which all items read whether
/// any has failed; they then all return, or each goes on from where it came. Does nothing to a
/// function without barriers.
void voteAtBarriers(llvm::Function& function, llvm::ReturnInst& stop);

} // namespace kiln::translator
