// A rough time for a program that has not been run. It only has to put good shapes near the top.
#pragma once

#include "merge/block_shape.hpp"
#include "merge/effort.hpp"
#include "support/device_info.hpp"

namespace kiln::detail {

/// `bytes` is the size of all the kernel's arrays.
double modelSeconds(const DeviceInfo& device, const Effort& effort, const BlockShape& shape,
                    double threads, double bytes);

/// A launch that the model puts below this is not worth merging.
double shortestMergedSeconds(const DeviceInfo& device);

} // namespace kiln::detail
