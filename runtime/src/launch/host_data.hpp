// Where a footprint's data is, for a launch that may run on a host device.
#pragma once

#include "plan/footprint.hpp"
#include "support/device_info.hpp"
#include "support/managed_heap.hpp"

#include <kiln/profile.hpp>

namespace kiln::detail {

/// Whether the kernel may access a heap block that the pager looks after.
bool mayHaveDataOnDevice(const Footprint& footprint);

/// Fetches the `Buffer`s and heap blocks that the kernel may access, and pins the blocks. Throws
/// `DeviceError` if a `Local` does not fit the device.
void useOnHost(const Footprint& footprint, const DeviceInfo& device, HostPins& pins,
               Profile& profile);

} // namespace kiln::detail
