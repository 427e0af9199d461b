#pragma once

#include "model/ir.hpp"

namespace kiln::translator {

/// No device has these, so they are left as they are.
inline bool isWideAtomic(const Access& access) {
  return access.instruction->isAtomic() && access.size() > 8;
}

/// Called like `mem_fence`, but defined by the program so that it orders accesses between groups.
inline constexpr llvm::StringLiteral fenceHelper = "kiln_fence";

/// Leaves only the relaxed atomics that OpenCL has, on 32- and 64-bit integers, and of a
/// compare-exchange only its old value. Stronger orders become fences.
void lowerAtomics(llvm::Function& function);

} // namespace kiln::translator
