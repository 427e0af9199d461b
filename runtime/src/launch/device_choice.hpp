// Which devices there are, and which of them a kernel tries.
#pragma once

#include "support/device_info.hpp"

#include <kiln/detail/descriptor.hpp>
#include <kiln/error.hpp>

#include <span>
#include <string_view>

namespace kiln::detail {

/// Best first, ending with the thread pool and the sequential device.
std::span<DeviceInfo* const> allDevices();
/// See `Device::find`. Naming a host device does not start OpenCL.
DeviceInfo& findDevice(std::string_view selector);
DeviceInfo& bestDevice();
/// Null undoes it.
void setDefaultOverride(DeviceInfo* device) noexcept;
DeviceInfo& defaultDevice();

struct DeviceChoice {
  DeviceInfo* first;
  /// Where to go, in turn, if `first` cannot run the kernel.
  std::span<DeviceInfo* const> fallbacks = {};
  /// An OpenCL device that would have been first, had the kernel been translated.
  const DeviceInfo* passedOver = nullptr;
  /// Measurements should choose between `first` and the fallbacks.
  bool isRace = false;
};

/// `own` is the kernel's own device and `descriptor` its descriptor; either may be null. Throws
/// `DeviceError` if the user named a device that can never run it.
DeviceChoice chooseDevice(DeviceInfo* own, const KernelDescriptor* descriptor, const char* name);

/// Why a device was passed over, for messages.
std::string cannotRun(const char* kernel, const DeviceInfo& device, const DeviceError& error);

} // namespace kiln::detail
