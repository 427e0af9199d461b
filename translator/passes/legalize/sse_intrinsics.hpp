#pragma once

#include <llvm/IR/IntrinsicInst.h>

namespace kiln::translator {

/// Portable code with the same result as an SSE or AVX intrinsic, or null for any other call. The
/// approximate reciprocals are computed more precisely than the host does.
llvm::Value* expandSseIntrinsic(llvm::IntrinsicInst& call);

/// The same for an `asm` statement that is one SSE minimum or maximum, as Eigen has.
llvm::Value* expandSseAssembly(llvm::CallInst& call);

} // namespace kiln::translator
