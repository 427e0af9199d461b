#pragma once

#include "model/refusal.hpp"

namespace kiln::translator {

/// Of a kernel's faults, those that the user must mend one by one, in the order of their lines. It
/// keeps at least one.
Faults rootCauses(Faults faults, const Kernel& kernel, const DeviceUnit& unit);

} // namespace kiln::translator
