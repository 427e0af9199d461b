// Functions that a program defines for itself. Where the runtime defines `KILN_PTX`, they use
// NVIDIA's own instructions.
#pragma once

#include "model/lowered_kernel.hpp"

namespace kiln::translator {

/// The name of the function that adds atomically to a `float` or `double` in this space.
std::string atomicAddHelper(const llvm::Type& type, Space space);

/// The definitions of those that the variant calls.
std::string defineHelpers(const LoweredVariant& variant);

} // namespace kiln::translator
