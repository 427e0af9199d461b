// The OpenCL library, opened at run time so that programs also start where there is none.
#pragma once

#include "support/managed_heap.hpp"

#include <kiln/error.hpp>

#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>

#define KILN_OPENCL_FUNCTIONS(X)                                                                   \
  X(clBuildProgram)                                                                                \
  X(clCreateBuffer)                                                                                \
  X(clCreateCommandQueue)                                                                          \
  X(clCreateContext)                                                                               \
  X(clCreateKernel)                                                                                \
  X(clCreateProgramWithBinary)                                                                     \
  X(clCreateProgramWithSource)                                                                     \
  X(clEnqueueCopyBuffer)                                                                           \
  X(clEnqueueFillBuffer)                                                                           \
  X(clEnqueueMapBuffer)                                                                            \
  X(clEnqueueNDRangeKernel)                                                                        \
  X(clEnqueueReadBuffer)                                                                           \
  X(clEnqueueUnmapMemObject)                                                                       \
  X(clEnqueueWriteBuffer)                                                                          \
  X(clFinish)                                                                                      \
  X(clFlush)                                                                                       \
  X(clGetCommandQueueInfo)                                                                         \
  X(clGetDeviceIDs)                                                                                \
  X(clGetDeviceInfo)                                                                               \
  X(clGetKernelArgInfo)                                                                            \
  X(clGetKernelInfo)                                                                               \
  X(clGetKernelWorkGroupInfo)                                                                      \
  X(clGetMemObjectInfo)                                                                            \
  X(clGetPlatformIDs)                                                                              \
  X(clGetPlatformInfo)                                                                             \
  X(clGetProgramBuildInfo)                                                                         \
  X(clGetProgramInfo)                                                                              \
  X(clReleaseCommandQueue)                                                                         \
  X(clReleaseContext)                                                                              \
  X(clReleaseEvent)                                                                                \
  X(clReleaseKernel)                                                                               \
  X(clReleaseMemObject)                                                                            \
  X(clReleaseProgram)                                                                              \
  X(clRetainCommandQueue)                                                                          \
  X(clRetainContext)                                                                               \
  X(clRetainMemObject)                                                                             \
  X(clSetKernelArg)                                                                                \
  X(clWaitForEvents)

namespace kiln::detail {

struct ClApi {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define KILN_DECLARE(name) decltype(&::name) name = nullptr;
  KILN_OPENCL_FUNCTIONS(KILN_DECLARE)
#undef KILN_DECLARE
  /// Null if the library lacks it.
  decltype(&::clGetExtensionFunctionAddressForPlatform) findExtension = nullptr;
};

/// The way to the driver, as in `cl()->clFinish(queue)`. It is `OwnWork`: a driver's compiler
/// needs the default floating-point mode, and any call may start threads.
class ClAccess {
public:
  /// Throws `DeviceError` if there is no library, or this process must not call it.
  ClAccess();
  const ClApi* operator->() const noexcept { return api_; }

private:
  OwnWork own_;
  const ClApi* api_;
};

inline ClAccess cl() { return {}; }

/// A driver's threads and device state do not survive `fork`, so a child must leave them alone.
bool isDriverInherited() noexcept;

/// A call that failed.
class ClError : public DeviceError {
public:
  ClError(const char* function, cl_int code);
  [[nodiscard]] bool isOutOfMemory() const noexcept;

private:
  cl_int code_;
};

inline void check(cl_int code, const char* function) {
  if (code != CL_SUCCESS) throw ClError(function, code);
}

/// Calls a function that returns a status.
#define KILN_CL(function, ...)                                                                     \
  ::kiln::detail::check(::kiln::detail::cl()->function(__VA_ARGS__), #function)

/// Calls a function whose last parameter takes the status, and returns its result.
template <class Function, class... Arguments>
auto callWithStatus(Function function, const char* name, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  const auto result = function(arguments..., &code);
  check(code, name);
  return result;
}
#define KILN_CL_CREATE(function, ...)                                                              \
  ::kiln::detail::callWithStatus(::kiln::detail::cl()->function, #function, __VA_ARGS__)

/// Fetches a `T` with one of the `clGet...Info` functions, given the arguments before the size.
template <class T, class Function, class... Arguments>
T queryValue(Function function, const char* name, Arguments... arguments) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles
  check(function(arguments..., sizeof(T), static_cast<void*>(&value), nullptr), name);
  return value;
}
#define KILN_CL_GET(T, function, ...)                                                              \
  ::kiln::detail::queryValue<T>(::kiln::detail::cl()->function, #function, __VA_ARGS__)

/// Fetches a string from `query(size, value, sizeNeeded)`, which checks its own status.
template <class Query>
std::string queryString(Query query) {
  std::size_t size = 0;
  query(0, nullptr, &size);
  std::string text(size, '\0');
  if (size != 0) query(size, text.data(), nullptr);
  text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
  return text;
}

template <auto Release>
struct ClRelease {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    if (!isDriverInherited()) (cl().operator->()->*Release)(handle);
  }
};

template <class Handle, auto Release>
using ClHandle = std::unique_ptr<std::remove_pointer_t<Handle>, ClRelease<Release>>;

using ClContext = ClHandle<cl_context, &ClApi::clReleaseContext>;
using ClQueue = ClHandle<cl_command_queue, &ClApi::clReleaseCommandQueue>;
using ClEvent = ClHandle<cl_event, &ClApi::clReleaseEvent>;
using ClKernel = ClHandle<cl_kernel, &ClApi::clReleaseKernel>;
using ClMemory = ClHandle<cl_mem, &ClApi::clReleaseMemObject>;
using ClProgram = ClHandle<cl_program, &ClApi::clReleaseProgram>;

} // namespace kiln::detail
