// A rough time for a program that has not been run. It only has to put good shapes near the top.
#pragma once

#include "merge/effort.hpp"
#include "opencl/cl_device.hpp"

namespace kiln::detail {

struct Prediction {
  double seconds;
  /// The one of `warpWidths` that gives it.
  std::size_t warpWidth;
};

struct ModelLaunch {
  double threads;
  double itemsPerThread;
  /// Whether there are threads in y to make up a narrow warp.
  bool hasRows;
  /// Of all the kernel's arrays.
  double bytes;
  /// For a program that is written for one group: its threads in x, and in all. Otherwise 0.
  std::size_t groupWidth = 0;
  double groupThreads = 0;
  bool isStaged = false;
};

/// What a GPU's compiler would like for each thread.
double registersOf(const Effort& effort);

Prediction predict(const ClDevice& device, const Effort& effort, const ModelLaunch& launch);

/// A launch that the model puts below this is not worth merging.
double shortestMergedSeconds(const DeviceInfo& device);

} // namespace kiln::detail
