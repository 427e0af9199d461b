#include "opencl/api.hpp"

#include "support/process.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

#include <dlfcn.h>

namespace kiln::detail {

namespace {

/// One more than the fork generation that opened the library, or 0.
constinit std::atomic<unsigned> openedIn{0};

struct Library {
  ClApi api;
  std::string problem;

  Library() {
    void* handle = RTLD_DEFAULT;
    const std::string& named = settings().openClLibrary;
    // An OpenCL already in the process comes first: that is how tools such as Oclgrind step in.
    if (!named.empty() || dlsym(RTLD_DEFAULT, "clGetPlatformIDs") == nullptr) {
      handle = dlopen(named.empty() ? "libOpenCL.so.1" : named.c_str(), RTLD_NOW | RTLD_LOCAL);
      if (handle == nullptr) {
        problem = concat(named.empty() ? "no OpenCL library" : "cannot load KILN_OPENCL_LIBRARY",
                         ": ", dlerror());
        return;
      }
    }
#define KILN_RESOLVE(name) resolve(handle, #name, api.name);
    KILN_OPENCL_FUNCTIONS(KILN_RESOLVE)
#undef KILN_RESOLVE
    api.findExtension = reinterpret_cast<decltype(api.findExtension)>(
        dlsym(handle, "clGetExtensionFunctionAddressForPlatform"));
    openedIn = forkGeneration() + 1;
  }

  template <class Function>
  void resolve(void* handle, const char* name, Function& function) {
    function = reinterpret_cast<Function>(dlsym(handle, name));
    if (function == nullptr)
      problem = concat("the OpenCL library has no ", name, "; Kiln needs OpenCL 1.2");
  }
};

std::string errorName(cl_int code) {
  switch (code) {
#define KILN_NAME(name)                                                                            \
  case name: return #name;
    KILN_NAME(CL_DEVICE_NOT_AVAILABLE)
    KILN_NAME(CL_COMPILER_NOT_AVAILABLE)
    KILN_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    KILN_NAME(CL_OUT_OF_RESOURCES)
    KILN_NAME(CL_OUT_OF_HOST_MEMORY)
    KILN_NAME(CL_BUILD_PROGRAM_FAILURE)
    KILN_NAME(CL_MAP_FAILURE)
    KILN_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    KILN_NAME(CL_INVALID_VALUE)
    KILN_NAME(CL_INVALID_CONTEXT)
    KILN_NAME(CL_INVALID_COMMAND_QUEUE)
    KILN_NAME(CL_INVALID_MEM_OBJECT)
    KILN_NAME(CL_INVALID_BINARY)
    KILN_NAME(CL_INVALID_BUILD_OPTIONS)
    KILN_NAME(CL_INVALID_KERNEL_NAME)
    KILN_NAME(CL_INVALID_ARG_INDEX)
    KILN_NAME(CL_INVALID_ARG_VALUE)
    KILN_NAME(CL_INVALID_ARG_SIZE)
    KILN_NAME(CL_INVALID_KERNEL_ARGS)
    KILN_NAME(CL_INVALID_WORK_GROUP_SIZE)
    KILN_NAME(CL_INVALID_WORK_ITEM_SIZE)
    KILN_NAME(CL_INVALID_BUFFER_SIZE)
    KILN_NAME(CL_INVALID_GLOBAL_WORK_SIZE)
#undef KILN_NAME
  default: return concat("error ", code);
  }
}

const ClApi& loadedApi() {
  static const Library* const library = new Library;
  if (!library->problem.empty()) throw DeviceError(library->problem);
  if (isDriverInherited()) {
    throw DeviceError("OpenCL cannot be used after fork, since the parent process had already "
                      "started it; fork first, or call exec");
  }
  return library->api;
}

} // namespace

ClAccess::ClAccess() : api_(&loadedApi()) {}

bool isDriverInherited() noexcept {
  const unsigned opened = openedIn.load(std::memory_order_relaxed);
  return opened != 0 && opened != forkGeneration() + 1;
}

ClError::ClError(const char* function, cl_int code)
    : DeviceError(concat(function, " failed with ", errorName(code))), code_(code) {}

bool ClError::isOutOfMemory() const noexcept {
  return code_ == CL_MEM_OBJECT_ALLOCATION_FAILURE || code_ == CL_OUT_OF_RESOURCES ||
         code_ == CL_OUT_OF_HOST_MEMORY;
}

} // namespace kiln::detail
