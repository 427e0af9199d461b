#include "opencl/cl_device.hpp"

#include "opencl/context.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

#include <CL/cl_ext.h>

#include <algorithm>

namespace kiln::detail {

namespace {

template <class T>
T deviceValue(cl_device_id id, cl_device_info name) {
  return KILN_CL_GET(T, clGetDeviceInfo, id, name);
}

std::string deviceText(cl_device_id id, cl_device_info name) {
  return queryString([&](std::size_t size, void* value, std::size_t* needed) {
    KILN_CL(clGetDeviceInfo, id, name, size, value, needed);
  });
}

std::string platformText(cl_platform_id platform, cl_platform_info name) {
  return queryString([&](std::size_t size, void* value, std::size_t* needed) {
    KILN_CL(clGetPlatformInfo, platform, name, size, value, needed);
  });
}

DeviceKind kindOf(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceKind::Gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceKind::Cpu : DeviceKind::Accelerator;
}

/// Why Kiln cannot use the device, or null.
const char* defectOf(cl_device_id id) {
  if (deviceValue<cl_bool>(id, CL_DEVICE_AVAILABLE) == CL_FALSE) return "it is not available";
  if (deviceValue<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE)
    return "it has no compiler";
  if (deviceValue<cl_bool>(id, CL_DEVICE_ENDIAN_LITTLE) == CL_FALSE) return "it is big-endian";
  const std::string version = deviceText(id, CL_DEVICE_VERSION);
  if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1")) {
    return "it is older than OpenCL 1.2";
  }
  return nullptr;
}

/// Lower is better. Within a kind, a card with memory of its own beats an integrated one.
std::pair<DeviceKind, bool> rankOf(const std::unique_ptr<ClDevice>& device) {
  return {device->kind, device->sharesHostMemory};
}

void addDevices(cl_platform_id platform, ClDiscovery& found) {
  cl_uint count = 0;
  const cl_int status = cl()->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status != CL_DEVICE_NOT_FOUND) check(status, "clGetDeviceIDs");
  if (count == 0) {
    found.notes.push_back(
        concat("the platform '", platformText(platform, CL_PLATFORM_NAME), "' has no device"));
    return;
  }
  std::vector<cl_device_id> ids(count);
  KILN_CL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
  for (cl_device_id id : ids) {
    if (const char* defect = defectOf(id)) {
      found.notes.push_back(concat("'", deviceText(id, CL_DEVICE_NAME), "' is left out: ", defect));
    } else {
      auto device = std::make_unique<ClDevice>(platform, id);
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
    logDebug("found ", device->name, " (", device->driver, ")");
  for (const std::string& note : found.notes) logDebug(note);
  return found;
}

} // namespace

ClDevice::ClDevice(cl_platform_id platform, cl_device_id id)
    : platform(platform), id(id),
      constantMemorySize(deviceValue<cl_ulong>(id, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)),
      maxConstantArguments(deviceValue<cl_uint>(id, CL_DEVICE_MAX_CONSTANT_ARGS)) {
  name = deviceText(id, CL_DEVICE_NAME);
  driver = concat(platformText(platform, CL_PLATFORM_VERSION), ", driver ",
                  deviceText(id, CL_DRIVER_VERSION));
  kind = kindOf(deviceValue<cl_device_type>(id, CL_DEVICE_TYPE));
  maxGroupSize = deviceValue<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  localMemorySize = deviceValue<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE);
  globalMemorySize = deviceValue<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE);
  maxAllocationSize = deviceValue<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  computeUnits = static_cast<int>(deviceValue<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS));
  hasDouble = deviceValue<cl_device_fp_config>(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  launchesWithoutCompiling_ = platformText(platform, CL_PLATFORM_NAME) == "NVIDIA CUDA";
  isOclgrind = name.starts_with("Oclgrind");
  sharesHostMemory = settings().zeroCopy && !isOclgrind &&
                     deviceValue<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;

  // A device may have more than three dimensions.
  const auto sides = deviceValue<std::array<std::size_t, 16>>(id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(sides.begin(), maxGroupSides.size(), maxGroupSides.begin());
  const std::string extensions = deviceText(id, CL_DEVICE_EXTENSIONS);
  const auto has = [&](const char* name) { return extensions.find(name) != std::string::npos; };
  hasLongAtomics = has("cl_khr_int64_base_atomics");
  if (has("cl_nv_device_attribute_query") && has("cl_nv_compiler_options")) {
    registersPerGroup = deviceValue<cl_uint>(id, CL_DEVICE_REGISTERS_PER_BLOCK_NV);
    constexpr cl_uint firstWithDoubleAtomics = 6;
    hasPtx =
        deviceValue<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= firstWithDoubleAtomics;
  }
  submitsAtOnce = launchesWithoutCompiling_;
  if (const auto find = cl()->findExtension; find != nullptr && has("cl_nv_create_buffer"))
    createBufferNv = reinterpret_cast<decltype(createBufferNv)>(find(platform, "clCreateBufferNV"));
  roundsDivisionCorrectly = (deviceValue<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG) &
                             CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
}

std::unique_ptr<ClDevice> ClDevice::adopt(cl_device_id id, cl_context context,
                                          cl_command_queue queue) {
  if (const char* defect = defectOf(id))
    throw DeviceError(concat("cannot use '", deviceText(id, CL_DEVICE_NAME), "': ", defect));
  auto device = std::make_unique<ClDevice>(deviceValue<cl_platform_id>(id, CL_DEVICE_PLATFORM), id);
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
  if (!launchesWithoutCompiling_) requireDriverCompiler();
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
