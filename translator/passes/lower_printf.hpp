#pragma once

#include "model/lowered_kernel.hpp"

namespace kiln::translator {

/// Replaces each `printf` by library calls that append a record to the report, for the host to
/// format. Drivers' own `printf` reject or misprint too much.
void lowerPrintf(LoweredVariant& variant);

} // namespace kiln::translator
