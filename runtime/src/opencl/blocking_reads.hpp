#pragma once

#include "opencl/memory_pool.hpp"
#include "opencl/pinned_memory.hpp"
#include "plan/piece.hpp"

#include <mutex>

namespace kiln::detail {

class Context;

/// Reads that wait for the whole queue. On NVIDIA a short one adds about 6 µs to the wait for a
/// kernel that has ended, or 2 through pinned memory. Any thread may call it.
class BlockingReads {
public:
  explicit BlockingReads(Context& context) noexcept : context_(context) {}

  void read(const DeviceMemory& from, const Piece& piece);

private:
  static constexpr std::size_t pinnedSize = std::size_t{32} << 10;

  void readInPlace(cl_mem from, const Piece& piece);
  bool tryReadThroughPinned(cl_mem from, const Piece& piece);

  Context& context_;
  std::mutex mutex_;
  PinnedMemory pinned_{pinnedSize};
};

} // namespace kiln::detail
