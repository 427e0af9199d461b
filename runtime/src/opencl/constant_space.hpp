#pragma once

#include "opencl/program.hpp"
#include "plan/layout.hpp"

namespace kiln::detail {

/// Constant memory, if this launch's `Constant` views all fit there and none is written.
ConstantSpace chooseConstantSpace(Context& context, const KernelDescriptor& descriptor,
                                  const Layout& layout);

} // namespace kiln::detail
