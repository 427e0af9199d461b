#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Turns constant expressions into instructions, so that the only constant pointers are globals
/// and null. Any simplification folds them again.
void expandConstants(llvm::Function& function);

} // namespace kiln::translator
