#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Moves to the bottom each exit test that compares floating-point values. With contraction off,
/// NVIDIA cannot fold the first such test, and then keeps two branches in every iteration.
void rotateLoops(llvm::Function& function);

} // namespace kiln::translator
