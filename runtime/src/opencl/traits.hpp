// What Kiln knows of an OpenCL device beyond `DeviceInfo`: its limits, its hardware and its
// driver's faults. No other file asks who made a device.
#pragma once

#include "opencl/api.hpp"
#include "support/device_info.hpp"

#include <array>
#include <cstdint>

namespace kiln::detail {

/// One compute unit of a GPU, for the cost model. Instructions are whole warps'.
struct UnitRates {
  double cyclesPerSecond;
  double bytesPerCycle;
  double instructionsPerCycle;
  double mostWarps;
  /// What one lane of all those warps has between them, and the most that one thread may take.
  double registersPerLane;
  double mostRegisters;
};

struct DeviceTraits {
  // Limits.
  std::array<std::size_t, 3> maxGroupSides{};
  /// The most work-items that one launch may have in one dimension.
  std::size_t maxGlobalSide = SIZE_MAX;
  std::size_t maxParameterBytes = SIZE_MAX;
  std::size_t constantMemorySize = 0;
  std::size_t maxConstantArguments = 0;
  /// The system resets the device if one launch runs for seconds.
  bool hasWatchdog = false;

  // Arithmetic.
  bool hasLongAtomics = false;
  bool roundsDivisionCorrectly = false;
  bool hasFloatDenormals = true;

  // Hardware.
  std::size_t warpWidth = 32;
  UnitRates rates{};
  /// What one group's items have between them, where a build can be told to use fewer; or 0.
  std::size_t registersPerGroup = 0;
  /// Host memory is used in place only if its address and size are multiples of this.
  std::size_t sharingAlignment = 1;

  // The compiler.
  /// For every program of Kiln's own: the language, and the macros that the prelude tests.
  std::string buildOptions = "-cl-std=CL1.2";
  /// What goes before each such program.
  std::string preamble;
  /// The programs that must be built with no optimisation.
  enum class Unoptimised : std::uint8_t { None, WithGroups, WithLoops, All };
  Unoptimised unoptimised = Unoptimised::None;
  /// If not, staged programs and those that merge a kernel with groups are among them.
  bool optimisesMergedGroups = true;
  bool hasReusableBinaries = true;

  // The driver.
  bool launchesWithoutCompiling = false;
  /// It starts each command without a flush.
  bool submitsAtOnce = false;
  bool hasThreadSafeQueue = true;
  /// It reports accesses outside a buffer, so buffers should have no slack.
  bool checksBounds = false;
  /// `clCreateBufferNV`, which can make a buffer that stays in the host's memory; or null.
  cl_mem (*createBufferNv)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*,
                           cl_int*) = nullptr;
};

/// The largest `DeviceTraits::sharingAlignment`.
inline constexpr std::size_t widestSharingAlignment = 64;

/// Why Kiln cannot use the device; or nothing.
std::string defectOfDevice(cl_device_id id);

/// Fills in `info` too.
DeviceTraits queryTraits(cl_device_id id, DeviceInfo& info);

std::string deviceName(cl_device_id id);
std::string platformName(cl_platform_id platform);

} // namespace kiln::detail
