#pragma once

#include "opencl/api.hpp"

namespace kiln::detail {

/// Host memory that a driver can copy to and from without staging it. It is made on first use.
class PinnedMemory {
public:
  explicit PinnedMemory(std::size_t size) noexcept : size_(size) {}

  /// The first call waits for the queue. Throws `ClError`.
  std::byte* get(cl_context context, cl_command_queue queue) {
    if (bytes_ != nullptr) return bytes_;
    buffer_.reset(KILN_CL_CREATE(clCreateBuffer, context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                 size_, nullptr));
    return bytes_ = static_cast<std::byte*>(KILN_CL_CREATE(clEnqueueMapBuffer, queue, buffer_.get(),
                                                           CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0U,
                                                           size_, 0U, nullptr, nullptr));
  }

private:
  std::size_t size_;
  ClMemory buffer_;
  std::byte* bytes_ = nullptr;
};

} // namespace kiln::detail
