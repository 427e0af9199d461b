#pragma once

#include "model/device_unit.hpp"
#include "model/lowered_kernel.hpp"

namespace kiln::translator {

/// The name of the `__kernel` function, in every variant.
std::string entryName(const Kernel& kernel);

struct OpenClSource {
  std::string text;
  /// The functions and types that it defines.
  std::vector<std::string> fileScopeNames;
};

/// One variant as an OpenCL C 1.2 program. Throws a `Refusal` for IR that is not lowered.
OpenClSource writeOpenCl(const Kernel& kernel, const LoweredVariant& variant);

} // namespace kiln::translator
