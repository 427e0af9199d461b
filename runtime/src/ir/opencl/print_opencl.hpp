#pragma once

#include "ir/kernel.hpp"

namespace kiln::detail::ir {

/// A whole OpenCL C program, with one statement for each instruction. The kernel must have no
/// `Assume`, and no test for surplus threads is added.
std::string printOpenCl(const Kernel& kernel);

} // namespace kiln::detail::ir
