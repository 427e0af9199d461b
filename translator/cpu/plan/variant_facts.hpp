// What the back end and the runtime need to know of a variant, with or without lanes.
#pragma once

#include "model/lowered_kernel.hpp"

namespace kiln::translator {

detail::Addresses addressesFor(const LoweredKernel& lowered);
/// Why no routine can use the host's memory as it lies, or null.
const char* obstacleInData(const LoweredKernel& lowered, const LoweredVariant& variant);

bool hasBarriers(const LoweredVariant& variant);
/// Other than the one with which an item reports its failure.
bool hasAtomics(const LoweredVariant& variant);

} // namespace kiln::translator
