#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/raw_ostream.h>

namespace kiln::translator {

/// Runs the named passes on each function that a `.ll` file defines, and prints the module. What
/// the passes find but do not put in the IR, such as faults, is in comments that open each body; so
/// is `; unchanged`. Throws for an unknown pass, and for invalid IR before or after.
///
/// There is no front end, so its facts are made up. The kernel object is 64 bytes with no pointers,
/// each external global is a host variable with none, and the attribute `"kiln-objection"` on a
/// function is an objection to it.
void runLlvmPasses(llvm::ArrayRef<llvm::StringRef> names, llvm::StringRef file,
                   llvm::raw_ostream& out);

} // namespace kiln::translator
