#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Rewrites scalar intrinsics as plain instructions or OpenCL built-ins, and operations that need
/// the device library as calls of it. Returns whether it made such a call.
bool expandIntrinsics(llvm::Function& function);

} // namespace kiln::translator
