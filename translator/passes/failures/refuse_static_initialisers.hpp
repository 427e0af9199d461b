#pragma once

#include "model/refusal.hpp"

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Adds a fault for each static that the kernel would initialise, and makes its guard say that this
/// has been done: mending the fault takes the initialiser out of the kernel. Returns whether there
/// was one.
bool refuseStaticInitialisers(llvm::Function& function, Faults& faults);

} // namespace kiln::translator
