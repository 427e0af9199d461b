#include "opencl/kernel_arguments.hpp"

#include "plan/layout.hpp"

#include <algorithm>

namespace kiln::detail {

void KernelArguments::setScalar(cl_uint index, std::size_t size, std::int64_t word) {
  set(index, std::uint64_t(word), size, &word);
}

void KernelArguments::setMemory(cl_uint index, cl_mem memory, std::uint64_t serial) {
  set(index, serial, sizeof(cl_mem), static_cast<void*>(&memory));
}

void KernelArguments::setLocalSize(cl_uint index, std::size_t size) {
  // OpenCL refuses group memory of no size.
  set(index, size, roundUp(std::max<std::size_t>(size, 1), atomicWordSize), nullptr);
}

void KernelArguments::set(cl_uint index, std::uint64_t identity, std::size_t size,
                          const void* value) {
  if (latest_[index] == identity) return;
  latest_[index].reset();
  KILN_CL(clSetKernelArg, kernel_, index, size, value);
  latest_[index] = identity;
}

} // namespace kiln::detail
