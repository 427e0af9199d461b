// Kiln does not expose its OpenCL events, so this program defines two OpenCL functions itself and
// passes each call on to the real library.
#include "kernel_clock.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <memory>
#include <mutex>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace {

struct Enqueued {
  std::unique_ptr<std::remove_pointer_t<cl_event>, decltype(&clReleaseEvent)> event;
  std::vector<std::size_t> group;
};

std::mutex enqueuedMutex;
std::vector<Enqueued> enqueued;

cl_ulong nanosecondsAt(cl_event event, cl_profiling_info moment) {
  cl_ulong time = 0;
  if (clWaitForEvents(1, &event) != CL_SUCCESS ||
      clGetEventProfilingInfo(event, moment, sizeof time, &time, nullptr) != CL_SUCCESS) {
    throw std::runtime_error("the driver gives no profile for a kernel");
  }
  return time;
}

} // namespace

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
  static const auto real =
      reinterpret_cast<decltype(&clCreateCommandQueue)>(dlsym(RTLD_NEXT, "clCreateCommandQueue"));
  return real(context, device, properties | CL_QUEUE_PROFILING_ENABLE, status);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
                              const std::size_t* offset, const std::size_t* size,
                              const std::size_t* group, cl_uint waitCount, const cl_event* waitList,
                              cl_event* wanted) {
  static const auto real = reinterpret_cast<decltype(&clEnqueueNDRangeKernel)>(
      dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel"));
  cl_event event = nullptr;
  const cl_int status = real(queue, kernel, dims, offset, size, group, waitCount, waitList, &event);
  if (status != CL_SUCCESS) return status;
  if (wanted != nullptr) {
    clRetainEvent(event);
    *wanted = event;
  }
  const std::lock_guard lock(enqueuedMutex);
  enqueued.push_back({{event, clReleaseEvent}, {group, group != nullptr ? group + dims : group}});
  return status;
}

std::vector<kiln::bench::KernelRun> kiln::bench::takeKernelRuns() {
  const std::lock_guard lock(enqueuedMutex);
  std::vector<KernelRun> runs;
  for (const Enqueued& kernel : std::exchange(enqueued, {})) {
    const cl_ulong start = nanosecondsAt(kernel.event.get(), CL_PROFILING_COMMAND_START);
    const cl_ulong end = nanosecondsAt(kernel.event.get(), CL_PROFILING_COMMAND_END);
    runs.push_back({double(end - start) * 1e-9, kernel.group});
  }
  return runs;
}
