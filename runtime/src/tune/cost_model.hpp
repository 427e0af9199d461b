// A rough time for a program that has not been run. It only has to put good shapes near the top.
#pragma once

#include "merge/effort.hpp"
#include "support/device_info.hpp"

namespace kiln::detail {

struct Prediction {
  double seconds;
  /// The one of `warpWidths` that gives it.
  std::size_t warpWidth;
};

/// `threads` is by dimension, and `bytes` is the size of all the kernel's arrays.
Prediction predict(const DeviceInfo& device, const Effort& effort,
                   const std::array<std::size_t, 3>& threads, double bytes);

/// A launch that the model puts below this is not worth merging.
double shortestMergedSeconds(const DeviceInfo& device);

} // namespace kiln::detail
