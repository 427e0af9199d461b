#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Turns each `throw`, failed assertion and `abort` into a `failFunction` marker, and removes the
/// code that would unwind: an item that fails just stops. Calls whose exceptions a handler would
/// have stopped get `caughtAttribute`.
void lowerExceptions(llvm::Function& function);

/// Removes the code from which an item can only reach one failure, such as the building of a
/// message. What a failed launch has written is unspecified, so only printing has to stay.
void pruneFailingPaths(llvm::Function& function);

/// Removes such printing too, but for `printf`, where it needs what a device may lack. The failure
/// is then reported without its message, which is better than refusing the kernel.
bool pruneCostlyMessages(llvm::Function& function);

} // namespace kiln::translator
