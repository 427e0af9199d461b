#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Removes hints, chains of casts, and the packing of small values into integers that the host's
/// calling convention leaves behind. Source names move to the values that remain.
void runPeepholes(llvm::Function& function);

} // namespace kiln::translator
