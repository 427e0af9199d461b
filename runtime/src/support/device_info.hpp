#pragma once

#include <kiln/device.hpp>

#include <cstddef>
#include <string>

namespace kiln::detail {

/// What a `Device` points to. It is never destroyed. For OpenCL kinds it is a `ClDevice`.
struct DeviceInfo {
  std::string name;
  std::string driver;
  /// What Kiln does differently for it, in words.
  std::string quirks;
  DeviceKind kind = DeviceKind::Sequential;
  std::size_t maxGroupSize = 0;
  std::size_t localMemorySize = 0;
  std::size_t globalMemorySize = 0;
  std::size_t maxAllocationSize = 0;
  int computeUnits = 1;
  bool hasDouble = true;
  bool sharesHostMemory = true;

  [[nodiscard]] bool isOpenCL() const noexcept { return kind < DeviceKind::ThreadPool; }
  static DeviceInfo& of(Device device) noexcept { return *device.info_; }
};

} // namespace kiln::detail
