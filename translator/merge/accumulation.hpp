#pragma once

#include "merge/linear_kernel.hpp"
#include "model/lowered_kernel.hpp"

#include <llvm/ADT/APInt.h>
#include <llvm/IR/Instructions.h>

namespace kiln::translator {

/// What leaves a value as it is, for an operation whose order does not matter.
std::optional<llvm::APInt> identityOf(const llvm::AtomicRMWInst& update);

/// One of an array's accesses, if they are all alike, and could be applied later in any order.
const llvm::AtomicRMWInst* onlyUpdateOf(const Array& array, const LinearKernel& steps,
                                        const LoweredVariant& variant);

} // namespace kiln::translator
