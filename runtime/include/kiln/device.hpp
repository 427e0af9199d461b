#pragma once

#include <kiln/detail/export.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

namespace detail {

struct DeviceInfo;

/// These give null past the end of their list.
KILN_API DeviceInfo* deviceAt(std::size_t index);
KILN_API const char* discoveryNoteAt(std::size_t index);
KILN_API const char* quirksAt(std::size_t index);

} // namespace detail

/// In order of preference.
enum class DeviceKind : std::uint8_t { Gpu, Accelerator, Cpu, ThreadPool, Sequential };

/// "gpu", "accelerator", "cpu", "threads" or "sequential".
KILN_API const char* toString(DeviceKind kind) noexcept;

/// A place where kernels run. This is a handle: cheap to copy, and valid until the process ends.
class KILN_API Device {
public:
  /// Best first, ending with the thread pool and the sequential device.
  KILN_RETURNS_VECTOR static std::vector<Device> all();
  /// The device that `KILN_DEVICE` selects, or else the first of `all()`. Where several are as
  /// good, the MPI ranks on one machine take them in turn.
  static Device best();
  static Device threadPool();
  static Device sequential();
  /// The first device that matches `gpu`, `accelerator`, `cpu`, `opencl`, `threads`, `sequential`,
  /// an index into `all()`, or part of a name, in any letter case. No match is a `DeviceError`.
  static Device find(std::string_view selector);
  /// Why there is no OpenCL device, or why one was left out; empty if there is nothing to say.
  KILN_RETURNS_VECTOR static std::vector<std::string> getDiscoveryNotes();

  explicit Device(detail::DeviceInfo& info) noexcept : info_(&info) {}

  [[nodiscard]] KILN_RETURNS_STRING const std::string& getName() const noexcept;
  /// The OpenCL platform and driver version; empty for the host devices.
  [[nodiscard]] KILN_RETURNS_STRING const std::string& getDriver() const noexcept;
  [[nodiscard]] DeviceKind getKind() const noexcept;
  [[nodiscard]] bool isOpenCL() const noexcept;
  [[nodiscard]] int getMaxGroupSize() const noexcept;
  [[nodiscard]] std::size_t getLocalMemorySize() const noexcept;
  [[nodiscard]] std::size_t getGlobalMemorySize() const noexcept;
  /// The size of the largest single array, in bytes.
  [[nodiscard]] std::size_t getMaxAllocationSize() const noexcept;
  [[nodiscard]] int getComputeUnits() const noexcept;
  [[nodiscard]] bool hasDouble() const noexcept;
  /// Whether kernels work on containers in place, with no copy.
  [[nodiscard]] bool sharesHostMemory() const noexcept;

  friend bool operator==(const Device&, const Device&) = default;

private:
  friend detail::DeviceInfo;

  detail::DeviceInfo* info_;
};

inline std::vector<Device> Device::all() {
  std::vector<Device> devices;
  while (detail::DeviceInfo* info = detail::deviceAt(devices.size())) devices.emplace_back(*info);
  return devices;
}

inline std::vector<std::string> Device::getDiscoveryNotes() {
  std::vector<std::string> notes;
  while (const char* note = detail::discoveryNoteAt(notes.size())) notes.emplace_back(note);
  return notes;
}

/// Kernels without a device of their own run here from now on, or throw; they never fall back.
KILN_API void setDefaultDevice(Device device) noexcept;
/// Undoes `setDefaultDevice`.
KILN_API void resetDefaultDevice() noexcept;
/// The device given to `setDefaultDevice`, or else `Device::best()`.
KILN_API Device getDefaultDevice();

} // namespace kiln
