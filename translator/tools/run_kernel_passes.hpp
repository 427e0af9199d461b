#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/raw_ostream.h>

#include <vector>

namespace kiln::translator {

std::vector<llvm::StringRef> kernelPassNames();

/// Runs the named passes on each kernel in a `.kir` file, and prints it. An analysis prints its
/// answers as comments, and `; unchanged` comes before a kernel that no pass changed.
/// `shape` is as in `KILN_MERGE`. Throws for an unknown pass, and for invalid IR before or after.
void runKernelPasses(llvm::ArrayRef<llvm::StringRef> names, llvm::StringRef file,
                     llvm::StringRef shape, llvm::raw_ostream& out);

} // namespace kiln::translator
