#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Splits each load or store that is aligned to less than its size into ones that are not.
void splitUnaligned(llvm::Function& function);

} // namespace kiln::translator
