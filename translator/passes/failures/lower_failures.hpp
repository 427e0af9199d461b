#pragma once

#include "model/device_unit.hpp"
#include "model/lowered_kernel.hpp"

namespace kiln::translator {

/// Sends each failure marker, and each index check, to one block that records the item in the
/// report and stops. Where there are barriers, the whole group stops at its next one.
void lowerFailures(LoweredVariant& variant, const Kernel& kernel, const DeviceUnit& unit);

/// Returns whether there were any that could fail.
bool removeIndexChecks(llvm::Function& function);

} // namespace kiln::translator
