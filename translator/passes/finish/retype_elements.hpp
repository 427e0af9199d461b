#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// CSE merges `getelementptr`s with the same constant offset, whatever their element types. This
/// gives each access one of its own type again, as the writer needs.
void retypeElements(llvm::Function& function);

} // namespace kiln::translator
