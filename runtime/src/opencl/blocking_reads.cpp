#include "opencl/blocking_reads.hpp"

#include "opencl/context.hpp"

#include <algorithm>

namespace kiln::detail {

void BlockingReads::read(const DeviceMemory& from, const Piece& piece) {
  if (from.location() == Location::Host) return readInPlace(from.handle(), piece);
  if (const std::unique_lock lock(mutex_, std::try_to_lock);
      lock && tryReadThroughPinned(from.handle(), piece))
    return;
  KILN_CL(clEnqueueReadBuffer, context_.queue(), from.handle(), CL_TRUE, piece.offset, piece.size,
          piece.host, 0, nullptr, nullptr);
}

void BlockingReads::readInPlace(cl_mem from, const Piece& piece) {
  void* const mapped = KILN_CL_CREATE(clEnqueueMapBuffer, context_.queue(), from, CL_TRUE,
                                      CL_MAP_READ, piece.offset, piece.size, 0U, nullptr, nullptr);
  std::copy_n(static_cast<const std::byte*>(mapped), piece.size, piece.host);
  KILN_CL(clEnqueueUnmapMemObject, context_.queue(), from, mapped, 0, nullptr, nullptr);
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
