#pragma once

#include <kiln/device.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

namespace kiln {

/// What one execution did. The times are the host's wall clock.
struct Profile {
  Device device = Device::sequential();
  /// Why a better device was passed over; empty if none was.
  std::string fallbackReason;
  std::size_t bytesToDevice = 0;
  std::size_t bytesFromDevice = 0;
  /// Building the program, or loading it from the disk cache.
  std::chrono::nanoseconds compileTime{};
  std::chrono::nanoseconds transferTime{};
  /// From submitting the first pass to the end of the last.
  std::chrono::nanoseconds kernelTime{};
  /// How many neighbouring items, in each dimension, an OpenCL device ran as one.
  std::array<int, 3> mergedItems{1, 1, 1};
  /// Whether later launches like this one may still try other ways to run it.
  bool isTuning = false;
  /// "baseline", "avx2" or "avx512" if the thread pool ran items in SIMD lanes; otherwise empty.
  std::string_view instructionSet;
  /// Whether an OpenCL device's groups moved the items' data through local memory, in tiles.
  bool isStaged = false;
};

} // namespace kiln
