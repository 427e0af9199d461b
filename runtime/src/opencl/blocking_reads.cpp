#include "opencl/blocking_reads.hpp"

#include "opencl/program.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

constexpr const char* copyingSource = R"(
__kernel void copy(__global const uchar* from, ulong offset, __global uchar* to) {
  to[get_global_id(0)] = from[offset + get_global_id(0)];
})";

} // namespace

void BlockingReads::read(const DeviceMemory& from, const Piece& piece, bool isDeviceBusy) {
  if (from.location() == Location::Host) return readInPlace(from.handle(), piece);
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
    if (isDeviceBusy && tryReadByKernel(from.handle(), piece)) return;
    if (tryReadThroughPinned(from.handle(), piece)) return;
  }
  KILN_CL(clEnqueueReadBuffer, context_.queue(), from.handle(), CL_TRUE, piece.offset, piece.size,
          piece.host, 0, nullptr, nullptr);
}

void BlockingReads::readInPlace(cl_mem from, const Piece& piece) {
  void* const mapped = KILN_CL_CREATE(clEnqueueMapBuffer, context_.queue(), from, CL_TRUE,
                                      CL_MAP_READ, piece.offset, piece.size, 0U, nullptr, nullptr);
  std::copy_n(static_cast<const std::byte*>(mapped), piece.size, piece.host);
  KILN_CL(clEnqueueUnmapMemObject, context_.queue(), from, mapped, 0, nullptr, nullptr);
}

bool BlockingReads::tryReadByKernel(cl_mem from, const Piece& piece) {
  if (piece.size > largestByKernel) return false;
  // After its one try, the count wraps round.
  if (!kernel_ && readsBeforeKernel_-- == 0 && !isExiting()) {
    try {
      kernelsCopy_ = context_.pool().allocate(largestByKernel, "a short read", Location::Host);
      const ClProgram program = buildFromSource(context_, copyingSource, "");
      kernel_.reset(KILN_CL_CREATE(clCreateKernel, program.get(), "copy"));
    } catch (const DeviceError& error) {
      logDebug("short reads stay copies: ", error.what());
    }
  }
  if (!kernel_) return false;
  const cl_ulong offset = piece.offset;
  cl_mem to = kernelsCopy_.handle();
  KILN_CL(clSetKernelArg, kernel_.get(), 0, sizeof(cl_mem), static_cast<void*>(&from));
  KILN_CL(clSetKernelArg, kernel_.get(), 1, sizeof offset, &offset);
  KILN_CL(clSetKernelArg, kernel_.get(), 2, sizeof(cl_mem), static_cast<void*>(&to));
  KILN_CL(clEnqueueNDRangeKernel, context_.queue(), kernel_.get(), 1, nullptr, &piece.size, nullptr,
          0, nullptr, nullptr);
  readInPlace(to, {piece.host, 0, piece.size});
  return true;
}

bool BlockingReads::tryReadThroughPinned(cl_mem from, const Piece& piece) {
  if (piece.size > pinnedSize) return false;
  std::byte* pinned = nullptr;
  try {
    pinned = pinned_.get(context_.handle(), context_.queue());
  } catch (const ClError& error) {
    // This read may be the one that makes room.
    if (error.isOutOfMemory()) return false;
    throw;
  }
  KILN_CL(clEnqueueReadBuffer, context_.queue(), from, CL_FALSE, piece.offset, piece.size, pinned,
          0, nullptr, nullptr);
  KILN_CL(clFinish, context_.queue());
  std::copy_n(pinned, piece.size, piece.host);
  return true;
}

} // namespace kiln::detail
