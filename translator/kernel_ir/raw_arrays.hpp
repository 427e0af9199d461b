#pragma once

#include "model/lowered_kernel.hpp"

namespace kiln::translator {

/// The regions of the raw arrays whose indices data decides, apart from those that are open.
std::vector<int> findOpenArrays(const LoweredKernel& lowered);

/// For a kernel with raw arrays: the IR from which each launch finds their extents. Throws a
/// `Refusal` if data decides an index of one that is not open.
std::string writeBoundsIr(const LoweredKernel& lowered, const std::string& entry);

} // namespace kiln::translator
