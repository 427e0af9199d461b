#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kiln::translator {

/// The natural logarithm of a `float` or a vector of them, to within 1 ULP. libmvec's errs by
/// nearly 4, where OpenCL allows 3.
llvm::Value* floatLogarithm(llvm::IRBuilderBase& builder, llvm::Value* x);

} // namespace kiln::translator
