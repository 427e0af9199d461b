#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Rewrites component by component what LLVM's scalarizer leaves alone: casts that change the
/// number of components, reductions, and the SSE intrinsics. Returns whether the function has any
/// vector.
bool lowerVectors(llvm::Function& function);

} // namespace kiln::translator
