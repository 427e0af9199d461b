#include "process/fake_driver.hpp"

#include "support/float_modes.hpp"

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

namespace kiln::test {

namespace {

struct Ledger {
  struct Allocation {
    std::size_t size;
    bool isPinned;
  };
  std::mutex mutex;
  std::map<std::string, std::size_t> calls;
  std::map<cl_mem, Allocation> allocations;
};

Ledger& ledger() {
  static auto* const instance = new Ledger;
  return *instance;
}

std::size_t sumOfAllocations(bool onlyPinned) {
  const std::lock_guard lock(ledger().mutex);
  std::size_t total = 0;
  for (const auto& [memory, allocation] : ledger().allocations) {
    if (allocation.isPinned || !onlyPinned) total += allocation.size;
  }
  return total;
}

template <class Function>
Function* real(const char* name) {
  static void* const library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  return reinterpret_cast<Function*>(dlsym(library, name));
}

bool shouldFail(const char* name) {
  {
    const std::lock_guard lock(ledger().mutex);
    ++ledger().calls[name];
  }
  FakeDriver& driver = fakeDriver();
  if (FloatMode::current() != FloatMode{}) ++driver.callsInUnusualMode;
  if (gettid() != getpid()) ++driver.callsOnOtherThreads;
  if (driver.callsUntilFailure-- == 0) return driver.hasFailed = true;
  return driver.hasFailed && driver.staysBroken;
}

std::nullptr_t refuse(cl_int* status, cl_int code = CL_OUT_OF_RESOURCES) {
  *status = code;
  return nullptr;
}

cl_int answer(const void* bytes, std::size_t count, void* value, std::size_t* needed) {
  if (value != nullptr) std::memcpy(value, bytes, count);
  if (needed != nullptr) *needed = count;
  return CL_SUCCESS;
}

/// A number is cut to the size that is asked for.
bool tryAnswer(cl_uint name, std::size_t size, void* value, std::size_t* needed) {
  const auto found = fakeDriver().answers.find(name);
  if (found == fakeDriver().answers.end()) return false;
  if (const auto* text = std::get_if<std::string>(&found->second)) {
    answer(text->c_str(), text->size() + 1, value, needed);
  } else {
    answer(std::get_if<std::uint64_t>(&found->second), size, value, needed);
  }
  return true;
}

} // namespace

FakeDriver& fakeDriver() {
  static auto* const instance = new FakeDriver;
  return *instance;
}

std::size_t callsTo(const std::string& function) {
  const std::lock_guard lock(ledger().mutex);
  return ledger().calls[function];
}

std::size_t allocatedBytes() { return sumOfAllocations(false); }
std::size_t pinnedBytes() { return sumOfAllocations(true); }

} // namespace kiln::test

using namespace kiln::test;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define REAL(name) real<decltype(name)>(#name)
#define FORWARD(name, parameters, arguments)                                                       \
  cl_int name parameters { return shouldFail(#name) ? CL_OUT_OF_RESOURCES : REAL(name) arguments; }
#define FORWARD_CREATE(Result, name, parameters, arguments)                                        \
  Result name parameters { return shouldFail(#name) ? refuse(status) : REAL(name) arguments; }
#define FORWARD_RELEASE(name, Handle)                                                              \
  cl_int name(Handle handle) { return REAL(name)(handle); }
#define WAITS cl_uint waits, const cl_event *list, cl_event *event
#define QUERY size_t size, void *value, size_t *needed
// NOLINTEND(bugprone-macro-parentheses)

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (shouldFail("clGetPlatformIDs")) return CL_OUT_OF_HOST_MEMORY;
  if (!fakeDriver().hasPlatform) return CL_PLATFORM_NOT_FOUND_KHR;
  const cl_int status = REAL(clGetPlatformIDs)(room, platforms, count);
  if (count != nullptr) *count = std::min(*count, 1U);
  return status;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
  if (shouldFail("clGetDeviceIDs")) return CL_OUT_OF_RESOURCES;
  cl_device_id first = nullptr;
  const cl_int status = REAL(clGetDeviceIDs)(platform, type, 1, &first, nullptr);
  std::fill_n(devices, room, first);
  if (count != nullptr) *count = fakeDriver().deviceCount;
  return status;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, QUERY) {
  if (shouldFail("clGetDeviceInfo")) return CL_OUT_OF_RESOURCES;
  if (tryAnswer(name, size, value, needed)) return CL_SUCCESS;
  const FakeDriver& driver = fakeDriver();
  const auto number = [&](cl_ulong given) { return answer(&given, sizeof given, value, needed); };
  constexpr cl_uint noVendor = 0;
  // PoCL gives the processor's maker, whose GPUs have quirks.
  if (name == CL_DEVICE_VENDOR_ID && driver.isGpu) return answer(&noVendor, size, value, needed);
  if (name == CL_DEVICE_TYPE && driver.isCpu) return number(CL_DEVICE_TYPE_CPU);
  if (name == CL_DEVICE_TYPE && driver.isGpu) return number(CL_DEVICE_TYPE_GPU);
  if (name == CL_DEVICE_DOUBLE_FP_CONFIG && !driver.hasDouble) return number(0);
  if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && driver.allocationLimit)
    return number(*driver.allocationLimit);
  if (name == CL_DEVICE_GLOBAL_MEM_SIZE && driver.memorySize) return number(*driver.memorySize);
  if (name == CL_DRIVER_VERSION && driver.driverVersion) {
    return answer(driver.driverVersion->c_str(), driver.driverVersion->size() + 1, value, needed);
  }
  return REAL(clGetDeviceInfo)(device, name, size, value, needed);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, QUERY) {
  if (shouldFail("clGetPlatformInfo")) return CL_OUT_OF_RESOURCES;
  if (tryAnswer(name, size, value, needed)) return CL_SUCCESS;
  return REAL(clGetPlatformInfo)(platform, name, size, value, needed);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  if (shouldFail("clBuildProgram")) return CL_OUT_OF_RESOURCES;
  fakeDriver().onBuild(options != nullptr ? options : "");
  return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  if (shouldFail("clCreateBuffer") ||
      allocatedBytes() + size > fakeDriver().memoryLimit.value_or(SIZE_MAX)) {
    return refuse(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  }
  if (host != nullptr) fakeDriver().onWrap(flags, size);
  cl_mem memory = REAL(clCreateBuffer)(context, flags, size, host, status);
  const std::lock_guard lock(ledger().mutex);
  ledger().allocations[memory] = {size, (flags & CL_MEM_ALLOC_HOST_PTR) != 0};
  return memory;
}

cl_int clReleaseMemObject(cl_mem memory) {
  {
    const std::lock_guard lock(ledger().mutex);
    ledger().allocations.erase(memory);
  }
  return REAL(clReleaseMemObject)(memory);
}

// A device that is lost stops working on host memory, so these two still wait before they fail.
cl_int clFinish(cl_command_queue queue) {
  const cl_int status = REAL(clFinish)(queue);
  return shouldFail("clFinish") ? CL_OUT_OF_RESOURCES : status;
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  const cl_int status = REAL(clWaitForEvents)(count, events);
  return shouldFail("clWaitForEvents") ? CL_OUT_OF_RESOURCES : status;
}

FORWARD(clFlush, (cl_command_queue queue), (queue))
FORWARD(clGetCommandQueueInfo, (cl_command_queue queue, cl_command_queue_info name, QUERY),
        (queue, name, size, value, needed))
FORWARD(clGetMemObjectInfo, (cl_mem memory, cl_mem_info name, QUERY),
        (memory, name, size, value, needed))
FORWARD(clGetKernelInfo, (cl_kernel kernel, cl_kernel_info name, QUERY),
        (kernel, name, size, value, needed))
FORWARD(clGetKernelArgInfo, (cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, QUERY),
        (kernel, index, name, size, value, needed))
FORWARD(clRetainCommandQueue, (cl_command_queue queue), (queue))
FORWARD(clRetainContext, (cl_context context), (context))
FORWARD(clRetainMemObject, (cl_mem memory), (memory))
FORWARD(clGetProgramInfo, (cl_program program, cl_program_info name, QUERY),
        (program, name, size, value, needed))
FORWARD(clGetProgramBuildInfo,
        (cl_program program, cl_device_id device, cl_program_build_info name, QUERY),
        (program, device, name, size, value, needed))
FORWARD(clGetKernelWorkGroupInfo,
        (cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, QUERY),
        (kernel, device, name, size, value, needed))
FORWARD(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void* value),
        (kernel, index, size, value))
FORWARD(clEnqueueNDRangeKernel,
        (cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t* offset,
         const size_t* global, const size_t* local, WAITS),
        (queue, kernel, dims, offset, global, local, waits, list, event))
FORWARD(clEnqueueReadBuffer,
        (cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size,
         void* host, WAITS),
        (queue, memory, blocks, offset, size, host, waits, list, event))
FORWARD(clEnqueueWriteBuffer,
        (cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size,
         const void* host, WAITS),
        (queue, memory, blocks, offset, size, host, waits, list, event))
FORWARD(clEnqueueCopyBuffer,
        (cl_command_queue queue, cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset,
         size_t size, WAITS),
        (queue, from, to, fromOffset, toOffset, size, waits, list, event))
FORWARD(clEnqueueFillBuffer,
        (cl_command_queue queue, cl_mem memory, const void* pattern, size_t patternSize,
         size_t offset, size_t size, WAITS),
        (queue, memory, pattern, patternSize, offset, size, waits, list, event))
FORWARD(clEnqueueUnmapMemObject, (cl_command_queue queue, cl_mem memory, void* mapped, WAITS),
        (queue, memory, mapped, waits, list, event))

FORWARD_CREATE(void*, clEnqueueMapBuffer,
               (cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags,
                size_t offset, size_t size, WAITS, cl_int* status),
               (queue, memory, blocks, flags, offset, size, waits, list, event, status))
FORWARD_CREATE(cl_context, clCreateContext,
               (const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                void (*notify)(const char*, const void*, size_t, void*), void* data,
                cl_int* status),
               (properties, count, devices, notify, data, status))
FORWARD_CREATE(cl_command_queue, clCreateCommandQueue,
               (cl_context context, cl_device_id device, cl_command_queue_properties properties,
                cl_int* status),
               (context, device, properties, status))
FORWARD_CREATE(cl_program, clCreateProgramWithSource,
               (cl_context context, cl_uint count, const char** sources, const size_t* lengths,
                cl_int* status),
               (context, count, sources, lengths, status))
FORWARD_CREATE(cl_program, clCreateProgramWithBinary,
               (cl_context context, cl_uint count, const cl_device_id* devices,
                const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                cl_int* status),
               (context, count, devices, lengths, binaries, statuses, status))
FORWARD_CREATE(cl_kernel, clCreateKernel, (cl_program program, const char* name, cl_int* status),
               (program, name, status))

FORWARD_RELEASE(clReleaseCommandQueue, cl_command_queue)
FORWARD_RELEASE(clReleaseContext, cl_context)
FORWARD_RELEASE(clReleaseEvent, cl_event)
FORWARD_RELEASE(clReleaseKernel, cl_kernel)
FORWARD_RELEASE(clReleaseProgram, cl_program)
