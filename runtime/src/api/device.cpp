#include <kiln/device.hpp>

#include "cpu/host_devices.hpp"
#include "launch/device_choice.hpp"
#include "opencl/cl_device.hpp"

namespace kiln {

const char* toString(DeviceKind kind) noexcept {
  switch (kind) {
  case DeviceKind::Gpu: return "gpu";
  case DeviceKind::Accelerator: return "accelerator";
  case DeviceKind::Cpu: return "cpu";
  case DeviceKind::ThreadPool: return "threads";
  case DeviceKind::Sequential: return "sequential";
  }
  return "unknown";
}

detail::DeviceInfo* detail::deviceAt(std::size_t index) {
  return index < allDevices().size() ? allDevices()[index] : nullptr;
}

const char* detail::discoveryNoteAt(std::size_t index) {
  const std::vector<std::string>& notes = discoverClDevices().notes;
  return index < notes.size() ? notes[index].c_str() : nullptr;
}

const char* detail::quirksAt(std::size_t index) {
  const DeviceInfo* const device = deviceAt(index);
  return device != nullptr ? device->quirks.c_str() : nullptr;
}

Device Device::best() { return Device(detail::bestDevice()); }
Device Device::threadPool() { return Device(detail::threadPoolDevice()); }
Device Device::sequential() { return Device(detail::sequentialDevice()); }
Device Device::find(std::string_view selector) { return Device(detail::findDevice(selector)); }

const std::string& Device::getName() const noexcept { return info_->name; }
const std::string& Device::getDriver() const noexcept { return info_->driver; }
DeviceKind Device::getKind() const noexcept { return info_->kind; }
bool Device::isOpenCL() const noexcept { return info_->isOpenCL(); }
int Device::getMaxGroupSize() const noexcept { return static_cast<int>(info_->maxGroupSize); }
std::size_t Device::getLocalMemorySize() const noexcept { return info_->localMemorySize; }
std::size_t Device::getGlobalMemorySize() const noexcept { return info_->globalMemorySize; }
std::size_t Device::getMaxAllocationSize() const noexcept { return info_->maxAllocationSize; }
int Device::getComputeUnits() const noexcept { return info_->computeUnits; }
bool Device::hasDouble() const noexcept { return info_->hasDouble; }
bool Device::sharesHostMemory() const noexcept { return info_->sharesHostMemory; }

void setDefaultDevice(Device device) noexcept {
  detail::setDefaultOverride(&detail::DeviceInfo::of(device));
}
void resetDefaultDevice() noexcept { detail::setDefaultOverride(nullptr); }
Device getDefaultDevice() { return Device(detail::defaultDevice()); }

} // namespace kiln
