#pragma once

#include "model/device_unit.hpp"
#include "model/lowered_kernel.hpp"

namespace kiln::translator {

/// The name of the `__kernel` function, in every variant.
std::string entryName(const Kernel& kernel);

/// One variant as an OpenCL C 1.2 program. Throws a `Refusal` for IR that is not lowered.
std::string writeOpenCl(const Kernel& kernel, const LoweredVariant& variant);

} // namespace kiln::translator
