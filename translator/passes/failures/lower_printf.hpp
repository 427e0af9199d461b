#pragma once

#include "model/lowered_kernel.hpp"
#include "model/refusal.hpp"

namespace kiln::translator {

/// Replaces each `printf` by library calls that append a record to the report, for the host to
/// format. Drivers' own `printf` reject or misprint too much.
void lowerPrintf(LoweredVariant& variant, Faults& faults);

} // namespace kiln::translator
