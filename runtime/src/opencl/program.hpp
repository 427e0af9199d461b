// Kernels built for a device.
#pragma once

#include "opencl/context.hpp"

#include <kiln/detail/descriptor.hpp>
#include <kiln/profile.hpp>

#include <map>
#include <mutex>

namespace kiln::detail {

/// Where a program's `Constant` views live.
enum class ConstantSpace : std::uint8_t { Constant, Global };

struct BuiltKernel {
  ClProgram program;
  ClKernel kernel;
  std::size_t maxGroupSize = 0;
  /// Held from setting the arguments until the launch is queued.
  std::mutex argumentMutex;

  /// Constant tables that are too large for the program's text, by host address, uploaded once.
  std::mutex tableMutex;
  std::map<const std::byte*, DeviceMemory> tables;
};

/// Builds a variant, or loads it from the disk cache, the first time that it is asked for. The
/// result lasts as long as the process. Throws `DeviceError` if the device cannot run it.
BuiltKernel& builtKernel(Context& context, const KernelDescriptor& descriptor,
                         const Variant& variant, ConstantSpace space, Profile& profile);

} // namespace kiln::detail
