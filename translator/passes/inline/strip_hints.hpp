#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Removes the attributes, intrinsics and empty `asm` statements that only advise the host's
/// optimiser, and keeps the names of the user's variables as source names.
void stripHints(llvm::Function& function, bool isUsers);

} // namespace kiln::translator
