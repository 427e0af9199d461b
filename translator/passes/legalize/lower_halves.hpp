#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Keeps each `_Float16` as 16 bits, and computes with it as a `float`. Returns whether there were
/// any; the conversions are then calls of the device library.
bool lowerHalves(llvm::Function& function);

} // namespace kiln::translator
