#pragma once

#include "model/lowered_kernel.hpp"

namespace kiln::translator {

/// On a variant's function, if the thread pool has no use for its SIMD code.
inline constexpr llvm::StringLiteral skipLanesAttribute = "kiln-skip-lanes";

/// Replaces the work-item functions and barriers by OpenCL's, and records in the kernel what they
/// demand of a range.
void lowerWorkItems(LoweredVariant& variant, LoweredKernel& kernel);

/// A launch rounds its range up to whole groups. This makes the items beyond the range return at
/// once.
void guardRange(LoweredVariant& variant, LoweredKernel& kernel);

} // namespace kiln::translator
