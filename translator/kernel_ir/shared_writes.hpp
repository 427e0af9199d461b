#pragma once

#include "kernel_ir/variant_ir.hpp"
#include "model/refusal.hpp"

namespace kiln::translator {

/// Finds the captured and global scalars that every item updates without an atomic. The IR must
/// have code.
Faults findSharedWrites(const VariantIr& plainIr, const LoweredKernel& lowered);

} // namespace kiln::translator
