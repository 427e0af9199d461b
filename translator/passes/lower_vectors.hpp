#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Rewrites lane by lane what LLVM's scalarizer leaves alone: casts that change the number of
/// lanes, reductions, and the SSE intrinsics. Returns whether the function has any vector.
bool lowerVectors(llvm::Function& function);

} // namespace kiln::translator
