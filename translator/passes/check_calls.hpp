#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Throws a `Refusal` that lists every call, type and variable that no device can have.
void checkCalls(llvm::Function& function);

} // namespace kiln::translator
