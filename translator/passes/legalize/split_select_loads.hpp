#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Turns a load through a choice of pointers into a choice of loads, as `std::min` and `std::clamp`
/// need before their operands can leave memory. Returns whether it changed anything.
bool splitSelectLoads(llvm::Function& function);

} // namespace kiln::translator
