#include "opencl/kernel_arguments.hpp"

#include "plan/layout.hpp"

#include <algorithm>
#include <cstring>

namespace kiln::detail {

void KernelArguments::setScalar(cl_uint index, std::size_t size, const void* value) {
  std::uint64_t bits = 0;
  if (size > sizeof bits) return set(index, std::nullopt, size, value);
  std::memcpy(&bits, value, size);
  set(index, bits, size, value);
}

void KernelArguments::setMemory(cl_uint index, const DeviceMemory& memory) {
  cl_mem handle = memory.handle();
  set(index, memory.serial(), sizeof(cl_mem), static_cast<void*>(&handle));
}

void KernelArguments::setLocalSize(cl_uint index, std::size_t size) {
  // OpenCL refuses group memory of no size.
  set(index, size, roundUp(std::max<std::size_t>(size, 1), atomicWordSize), nullptr);
}

void KernelArguments::set(cl_uint index, std::optional<std::uint64_t> identity, std::size_t size,
                          const void* value) {
  if (identity && latest_[index] == identity) return;
  latest_[index].reset();
  KILN_CL(clSetKernelArg, kernel_, index, size, value);
  latest_[index] = identity;
}

} // namespace kiln::detail
