#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Moves what a loop's tests and steps need out of it, where that does not change in it. It is for
/// the plain variant, in which an array that is not written does not change.
bool hoistLoopLimits(llvm::Function& function);

} // namespace kiln::translator
