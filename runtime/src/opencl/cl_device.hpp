#pragma once

#include "opencl/api.hpp"
#include "support/device_info.hpp"

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

namespace kiln::detail {

class Context;

struct ClDevice : DeviceInfo {
  ClDevice(cl_platform_id platform, cl_device_id id);
  /// One that works through the application's context and queue, and retains them.
  static std::unique_ptr<ClDevice> adopt(cl_device_id id, cl_context context,
                                         cl_command_queue queue);

  /// Made on first use, and never destroyed. Throws `DeviceError` if the device cannot be used now.
  Context& open();
  /// Null if there is no context yet, or this process cannot use it.
  [[nodiscard]] Context* openedContext() const noexcept;

  cl_platform_id platform;
  cl_device_id id;
  std::array<std::size_t, 3> maxGroupSides{};
  std::size_t constantMemorySize;
  std::size_t maxConstantArguments;
  /// What one group's items have between them, on NVIDIA's GPUs; 0 elsewhere.
  std::size_t registersPerGroup = 0;
  /// Whether programs may use inline PTX for shuffles and floating-point atomics.
  bool hasPtx = false;
  /// Whether the driver starts each command without a flush.
  bool submitsAtOnce = false;
  /// NVIDIA's way to make a buffer that stays in the host's memory; or null.
  cl_mem (*createBufferNv)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*,
                           cl_int*) = nullptr;
  bool hasLongAtomics;
  bool roundsDivisionCorrectly;
  bool isOclgrind;

private:
  /// Whether the driver is known to need no compiler for a kernel that it has built.
  bool launchesWithoutCompiling_;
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
