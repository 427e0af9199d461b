#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Simplifying merges constant elements that have one offset, whatever their types. This gives each
/// access an element of its own type again.
void retypeElements(llvm::Function& function);

} // namespace kiln::translator
