#pragma once

#include "merge/linear_kernel.hpp"
#include "model/lowered_kernel.hpp"

namespace kiln::translator {

/// Sets each step's `varies`. A branch is uniform in a dimension if its condition does not vary in
/// it, and a loop if its `Repeat` does not.
void findVariance(LinearKernel& steps, const LoweredVariant& variant);

/// The array that a load, store or atomic step uses.
const Array& arrayOf(const LinearStep& access, const LoweredVariant& variant);

} // namespace kiln::translator
