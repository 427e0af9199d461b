#pragma once

#include "model/lowered_kernel.hpp"

namespace kiln::translator {

/// For a kernel with raw arrays: the IR from which each launch finds their extents. Throws a
/// `Refusal` if data decides an index.
std::string writeBoundsIr(const LoweredKernel& lowered, const std::string& entry);

} // namespace kiln::translator
