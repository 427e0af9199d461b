// Which devices there are, and which of them a kernel tries.
#pragma once

#include "support/device_info.hpp"
#include "support/float_environment.hpp"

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
  /// Why the thread pool comes first, where nobody named a device and the best is an OpenCL one.
  enum class PoolReason : std::uint8_t {
    None,
    NotTranslated,
    Rounding, ///< The thread's is directed, and OpenCL rounds to nearest.
    StandIn,  ///< The best is a CPU, which the kernel's SIMD code uses better.
  };

  DeviceInfo* first;
  /// Where to go, in turn, if `first` cannot run the kernel.
  std::span<DeviceInfo* const> fallbacks = {};
  /// Measurements should choose between `first` and the fallbacks.
  bool isRace = false;
  PoolReason poolReason = PoolReason::None;
  /// If the pool was put ahead of OpenCL: the devices in their usual order.
  std::span<DeviceInfo* const> passedOver = {};
};

/// `own` is the kernel's own device and `descriptor` its descriptor; either may be null. Throws
/// `DeviceError` if the user named a device that can never run it.
DeviceChoice chooseDevice(DeviceInfo* own, const KernelDescriptor* descriptor, const char* name,
                          FloatEnvironment environment = FloatEnvironment::current());

/// The message for a kernel that failed to run on a device.
std::string cannotRun(std::string_view kernel, const DeviceInfo& device, const Error& error);

} // namespace kiln::detail
