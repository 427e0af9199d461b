#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Puts into SSA form each scalar `alloca` that is stored more than once and whose address is not
/// otherwise used. The time for each is in proportion to its live range.
void promoteVariables(llvm::Function& function);

} // namespace kiln::translator
