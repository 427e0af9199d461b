#include "native/native_program.hpp"

#include "opencl/program.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "support/trace.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

std::string kernelNames(cl_program program) {
  std::string names = queryString([&](std::size_t size, void* value, std::size_t* needed) {
    KILN_CL(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES, size, value, needed);
  });
  std::ranges::replace(names, ';', ' ');
  return names.empty() ? "none" : names;
}

std::unique_ptr<NativeKernel> createKernel(const ClDevice& device, cl_program program,
                                           const std::string& name) {
  auto kernel = std::make_unique<NativeKernel>();
  cl_int status = CL_SUCCESS;
  kernel->handle.reset(cl()->clCreateKernel(program, name.c_str(), &status));
  if (status == CL_INVALID_KERNEL_NAME)
    throw DeviceError(concat("the program has no such kernel; it has: ", kernelNames(program)));
  check(status, "clCreateKernel");

  const auto query = [&](cl_kernel_work_group_info what, auto& value) {
    KILN_CL(clGetKernelWorkGroupInfo, kernel->handle.get(), device.id, what, sizeof value, &value,
            nullptr);
  };
  query(CL_KERNEL_WORK_GROUP_SIZE, kernel->maxGroupSize);
  query(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, kernel->requiredGroup);
  query(CL_KERNEL_LOCAL_MEM_SIZE, kernel->localBytes);
  kernel->parameters = parametersOf(kernel->handle.get());
  return kernel;
}

} // namespace

NativeProgram::~NativeProgram() {
  if (!isExiting()) return;
  // A program belongs to the driver's compiler, which has shut down.
  struct Abandoned {
    std::mutex mutex;
    std::vector<std::unique_ptr<Builds>> builds;
  };
  auto& abandoned = perProcess<Abandoned>();
  const std::lock_guard lock(abandoned.mutex);
  abandoned.builds.push_back(std::move(builds_));
}

void NativeProgram::compile(const Context& context) {
  const std::lock_guard lock(mutex_);
  Profile unused;
  build(context, 0, unused);
}

NativeKernel& NativeProgram::kernel(const Context& context, std::size_t groupSize,
                                    const std::string& name, Profile& profile) {
  const std::lock_guard lock(mutex_);
  Build& built = build(context, groupSize, profile);
  if (const auto known = built.kernels.find(name); known != built.kernels.end())
    return *known->second;
  std::unique_ptr<NativeKernel> kernel = createKernel(context.device(), built.program.get(), name);
  kernel->maxGroupSize = std::max(kernel->maxGroupSize, groupSize);
  return *(built.kernels[name] = std::move(kernel));
}

NativeProgram::Build& NativeProgram::build(const Context& context, std::size_t groupSize,
                                           Profile& profile) {
  Build& built = (*builds_)[{&context, groupSize}];
  if (built.program) return built;
  requireDriverCompiler();
  const TimedSpan span(profile.compileTime, "build", "a Program", context.device().name);
  built.program = buildFromSource(
      context, source_.c_str(),
      concat("-cl-kernel-arg-info", optionsForGroup(context.device(), groupSize), " ", options_));
  watchForExit();
  return built;
}

} // namespace kiln::detail
