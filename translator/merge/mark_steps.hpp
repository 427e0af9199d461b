#pragma once

#include "merge/linear_kernel.hpp"
#include "model/lowered_kernel.hpp"

namespace kiln::translator {

/// Sets the flags `isIndex`, `isInexact` and `isFixed`.
void markSteps(LinearKernel& steps, const LoweredVariant& variant);

} // namespace kiln::translator
