// Kernels built for a device.
#pragma once

#include "opencl/context.hpp"
#include "opencl/kernel_arguments.hpp"
#include "opencl/time_slicer.hpp"

#include <kiln/detail/descriptor.hpp>
#include <kiln/profile.hpp>

#include <map>
#include <mutex>

namespace kiln::detail {

/// Where a program's `Constant` views live.
enum class ConstantSpace : std::uint8_t { Constant, Global };

/// One way to build a kernel for a device.
struct BuildChoice {
  const Variant* variant;
  ConstantSpace space = ConstantSpace::Constant;
  /// From `groupToBuildFor`.
  std::size_t groupSize = 0;
  bool isOptimised = true;

  friend bool operator==(const BuildChoice&, const BuildChoice&) = default;
};

/// NVIDIA's driver promises a kernel only the group that would fit if it used every register. For a
/// larger group it is built again, with few enough registers to fit. This gives the group size of
/// the build that `items` need, or 0 for the ordinary one.
std::size_t groupToBuildFor(const ClDevice& device, std::size_t items);
/// What the build for such a size adds to the compiler's options.
std::string optionsForGroup(const ClDevice& device, std::size_t groupSize);

/// A `DeviceError` holds the driver's log.
ClProgram buildFromSource(const Context& context, const char* source, const std::string& options);

/// The local memory that each item needs for the group functions.
std::size_t scratchPerItem(const Variant& variant);

/// The largest group whose items can each have every register; 0 on other vendors' devices.
std::size_t groupOfMostRegisters(const ClDevice& device);

using SharedProgram = std::shared_ptr<std::remove_pointer_t<cl_program>>;

struct ProgramEntry {
  SharedProgram program;
  std::string entry;
};

struct BuiltKernel {
  BuiltKernel(ProgramEntry built, const char* name, std::size_t argumentCount)
      : name(name), program(std::move(built.program)),
        kernel(KILN_CL_CREATE(clCreateKernel, program.get(), built.entry.c_str())),
        arguments(kernel.get(), argumentCount) {}

  std::string name; ///< For messages.
  SharedProgram program;
  ClKernel kernel;
  std::size_t maxGroupSize = 0;
  std::string source; ///< Kept only for `printIfNew`.
  /// Whether the driver has taken a launch of it.
  std::atomic<bool> hasRun{false};
  /// Held from setting the arguments until the launch is queued. The sender's thread writes it, so
  /// it has a cache line of its own.
  alignas(64) std::mutex argumentMutex;
  KernelArguments arguments;
  /// On a device with a watchdog, unless the program depends on how many groups there are.
  std::optional<TimeSlicer> slicer;
};

/// The compiler refused the source, and would again.
struct BuildError : DeviceError {
  using DeviceError::DeviceError;
};

/// Builds `source` in the variant's place, or loads it from the disk cache.
std::unique_ptr<BuiltKernel> buildKernel(const Context& context, const KernelDescriptor& descriptor,
                                         const BuildChoice& choice, const char* source);

/// Under `KILN_PRINT_PROGRAMS`, prints the program unless the kernel's last launch ran it too.
void printIfNew(const KernelDescriptor& descriptor, const BuiltKernel& built);

/// Unlike a descriptor's address, this is not used again after its library has been unloaded.
const void* identityOf(const KernelDescriptor& descriptor);

/// Constant tables that are too large for a program's text, uploaded once.
struct ConstantTables {
  std::mutex mutex;
  std::map<const std::byte*, DeviceMemory> byHostAddress;
};
ConstantTables& tablesOf(const Context& context, const KernelDescriptor& descriptor);

/// Builds a variant, or loads it from the disk cache, the first time that it is asked for. The
/// result lasts as long as the process. Throws `DeviceError` if the device cannot run it.
///
/// Much of a build's time is the same however small the program, so some of the other kernels of
/// its `unit` are built with it, and more each time.
BuiltKernel& builtKernel(Context& context, const KernelDescriptor& descriptor,
                         const BuildChoice& choice, Profile& profile,
                         std::span<const KernelDescriptor> unit = {});
/// Whether the kernel with this identity has any program from `builtKernel`, or a share in one.
bool isBuilt(const Context& context, const void* identity);

} // namespace kiln::detail
