#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Rewrites `memcpy`, `memmove` and `memset` as loads and stores of the widest aligned integer, so
/// that a pointer among the bytes moves whole.
void lowerMemIntrinsics(llvm::Function& function);

} // namespace kiln::translator
