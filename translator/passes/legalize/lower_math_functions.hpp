#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Replaces calls of <cmath> functions and their intrinsics by OpenCL built-ins.
void lowerMathFunctions(llvm::Function& function);

} // namespace kiln::translator
