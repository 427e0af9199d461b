#include "opencl/cl_device.hpp"

#include "opencl/context.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

#include <CL/cl_ext.h>

#include <algorithm>

namespace kiln::detail {

namespace {

/// Lower is better. Within a kind, a card with memory of its own beats an integrated one.
std::pair<DeviceKind, bool> rankOf(const std::unique_ptr<ClDevice>& device) {
  return {device->kind, device->sharesHostMemory};
}

void addDevices(cl_platform_id platform, ClDiscovery& found) {
  cl_uint count = 0;
  const cl_int status = cl()->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status != CL_DEVICE_NOT_FOUND) check(status, "clGetDeviceIDs");
  if (count == 0) {
    found.notes.push_back(concat("the platform '", platformName(platform), "' has no device"));
    return;
  }
  std::vector<cl_device_id> ids(count);
  KILN_CL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
  for (cl_device_id id : ids) {
    if (const std::string defect = defectOfDevice(id); !defect.empty()) {
      found.notes.push_back(concat("'", deviceName(id), "' is left out: ", defect));
    } else {
      auto device = std::make_unique<ClDevice>(id);
      const auto place = std::ranges::upper_bound(found.devices, rankOf(device), {}, rankOf);
      found.devices.insert(place, std::move(device));
    }
  }
}

std::vector<cl_platform_id> listPlatforms() {
  cl_uint count = 0;
  const cl_int status = cl()->clGetPlatformIDs(0, nullptr, &count);
  if (status != CL_PLATFORM_NOT_FOUND_KHR) check(status, "clGetPlatformIDs");
  if (count == 0) {
    throw DeviceError("the OpenCL library found no platform: install your GPU's OpenCL driver, or "
                      "PoCL for the CPU; drivers are listed in /etc/OpenCL/vendors");
  }
  std::vector<cl_platform_id> platforms(count);
  KILN_CL(clGetPlatformIDs, count, platforms.data(), nullptr);
  return platforms;
}

ClDiscovery discover() {
  ClDiscovery found;
  try {
    for (cl_platform_id platform : listPlatforms()) {
      try {
        addDevices(platform, found);
      } catch (const ClError& error) {
        found.notes.push_back(concat("a platform did not answer: ", error.what()));
      }
    }
  } catch (const DeviceError& error) {
    found.notes.emplace_back(error.what());
  }
  watchForExit();

  for (const auto& device : found.devices)
    logDebug("found ", device->name, " (", device->driver, "): ", device->quirks);
  for (const std::string& note : found.notes) logDebug(note);
  return found;
}

} // namespace

ClDevice::ClDevice(cl_device_id id)
    : platform(
          KILN_CL_GET(cl_platform_id, clGetDeviceInfo, id, cl_device_info{CL_DEVICE_PLATFORM})),
      id(id), traits(queryTraits(id, *this)) {}

std::unique_ptr<ClDevice> ClDevice::adopt(cl_device_id id, cl_context context,
                                          cl_command_queue queue) {
  if (const std::string defect = defectOfDevice(id); !defect.empty())
    throw DeviceError(concat("cannot use '", deviceName(id), "': ", defect));
  auto device = std::make_unique<ClDevice>(id);
  KILN_CL(clRetainContext, context);
  ClContext ownContext(context);
  KILN_CL(clRetainCommandQueue, queue);
  ClQueue ownQueue(queue);
  device->context_.store(new Context(*device, std::move(ownContext), std::move(ownQueue)));
  return device;
}

ClDevice& asOpenCl(Device device) {
  if (device.isOpenCL()) return static_cast<ClDevice&>(DeviceInfo::of(device));
  throw DeviceError(concat("'", device.getName(), "' is not an OpenCL device"));
}

void requireDriverCompiler() {
  if (isExiting())
    throw DeviceError("the process is exiting, and the driver's compiler has shut down");
}

Context& ClDevice::open() {
  if (!traits.launchesWithoutCompiling) requireDriverCompiler();
  if (Context* context = openedContext()) return *context;
  cl(); // In a forked child this throws, before a lock that may have been inherited held.
  const std::lock_guard lock(opening_);
  if (context_.load() == nullptr) context_.store(new Context(*this));
  return *context_.load();
}

Context* ClDevice::openedContext() const noexcept {
  return isDriverInherited() ? nullptr : context_.load(std::memory_order_acquire);
}

const ClDiscovery& discoverClDevices() {
  static const ClDiscovery* const found = new ClDiscovery(discover());
  return *found;
}

} // namespace kiln::detail
