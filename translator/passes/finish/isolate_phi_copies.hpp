#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Where one phi of a block takes the value of another, copies that value first with a `freeze`, so
/// that the writer can assign the block's variables one after another.
void isolatePhiCopies(llvm::Function& function);

} // namespace kiln::translator
