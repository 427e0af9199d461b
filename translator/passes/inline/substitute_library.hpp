#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Points calls of C library functions at the device library, and gives the few standard algorithms
/// that recurse or allocate a body that does neither. Run it on unoptimised IR.
void substituteLibrary(llvm::Function& function);

} // namespace kiln::translator
