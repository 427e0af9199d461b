#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Replaces structs and arrays that are values by their scalar and vector parts.
void splitAggregates(llvm::Function& function);

} // namespace kiln::translator
