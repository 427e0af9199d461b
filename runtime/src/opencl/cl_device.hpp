#pragma once

#include "opencl/traits.hpp"

#include <atomic>
#include <mutex>
#include <vector>

namespace kiln::detail {

class Context;

struct ClDevice : DeviceInfo {
  explicit ClDevice(cl_device_id id);
  /// One that works through the application's context and queue, and retains them.
  static std::unique_ptr<ClDevice> adopt(cl_device_id id, cl_context context,
                                         cl_command_queue queue);

  /// Made on first use, and never destroyed. Throws `DeviceError` if the device cannot be used now.
  Context& open();
  /// Null if there is no context yet, or this process cannot use it.
  [[nodiscard]] Context* openedContext() const noexcept;

  cl_platform_id platform;
  cl_device_id id;
  DeviceTraits traits;

private:
  std::mutex opening_;
  std::atomic<Context*> context_{nullptr};
};

/// Throws `DeviceError` for a host device.
ClDevice& asOpenCl(Device device);

/// A driver that is loaded after a static object was made has run its own static destructors by the
/// time that object's runs, and crashes if it then has to compile. This throws `DeviceError` first.
void requireDriverCompiler();

struct ClDiscovery {
  std::vector<std::unique_ptr<ClDevice>> devices; ///< Best first.
  std::vector<std::string> notes;                 ///< What was missing or unusable.
};

/// Asks the drivers once.
const ClDiscovery& discoverClDevices();

} // namespace kiln::detail
