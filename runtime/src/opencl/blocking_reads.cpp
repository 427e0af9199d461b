#include "opencl/blocking_reads.hpp"

#include <algorithm>

namespace kiln::detail {

/// A read must not fail for want of memory: it may be the one that makes room.
bool BlockingReads::tryPin() {
  cl_int unused = CL_SUCCESS;
  if (!buffer_) {
    buffer_.reset(cl()->clCreateBuffer(context_, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                       pinnedSize, nullptr, &unused));
  }
  if (buffer_ && pinned_ == nullptr) {
    pinned_ = static_cast<std::byte*>(
        cl()->clEnqueueMapBuffer(queue_, buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                 pinnedSize, 0, nullptr, nullptr, &unused));
  }
  return pinned_ != nullptr;
}

void BlockingReads::readInPlace(cl_mem from, const Piece& piece) {
  void* const mapped = KILN_CL_CREATE(clEnqueueMapBuffer, queue_, from, CL_TRUE, CL_MAP_READ,
                                      piece.offset, piece.size, 0U, nullptr, nullptr);
  std::copy_n(static_cast<const std::byte*>(mapped), piece.size, piece.host);
  KILN_CL(clEnqueueUnmapMemObject, queue_, from, mapped, 0, nullptr, nullptr);
}

void BlockingReads::read(const DeviceMemory& memory, const Piece& piece) {
  cl_mem from = memory.handle();
  if (memory.location() == Location::Host) return readInPlace(from, piece);
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || piece.size > pinnedSize || !tryPin()) {
    KILN_CL(clEnqueueReadBuffer, queue_, from, CL_TRUE, piece.offset, piece.size, piece.host, 0,
            nullptr, nullptr);
    return;
  }
  KILN_CL(clEnqueueReadBuffer, queue_, from, CL_FALSE, piece.offset, piece.size, pinned_, 0,
          nullptr, nullptr);
  KILN_CL(clFinish, queue_);
  std::copy_n(pinned_, piece.size, piece.host);
}

} // namespace kiln::detail
