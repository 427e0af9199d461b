#pragma once

#include "opencl/memory_pool.hpp"
#include "opencl/pinned_memory.hpp"
#include "plan/piece.hpp"

#include <mutex>

namespace kiln::detail {

class Context;

/// Reads that wait for the whole queue. On NVIDIA a short one adds about 6 µs to the wait for a
/// kernel that has ended, or 2 through pinned memory. Behind one that is still running it adds 8,
/// or 3 if another kernel copies it to the host. Any thread may call it.
class BlockingReads {
public:
  /// That kernel is built once it could have served this many reads.
  BlockingReads(Context& context, std::size_t readsBeforeKernel) noexcept
      : context_(context), readsBeforeKernel_(readsBeforeKernel) {}

  void read(const DeviceMemory& from, const Piece& piece, bool isDeviceBusy);

private:
  static constexpr std::size_t pinnedSize = std::size_t{32} << 10;
  static constexpr std::size_t largestByKernel = 256;

  void readInPlace(cl_mem from, const Piece& piece);
  bool tryReadByKernel(cl_mem from, const Piece& piece);
  bool tryReadThroughPinned(cl_mem from, const Piece& piece);

  Context& context_;
  std::mutex mutex_;
  PinnedMemory pinned_{pinnedSize};
  std::size_t readsBeforeKernel_;
  ClKernel kernel_;
  DeviceMemory kernelsCopy_;
};

} // namespace kiln::detail
