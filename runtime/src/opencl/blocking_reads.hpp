#pragma once

#include "opencl/memory_pool.hpp"
#include "plan/piece.hpp"

#include <mutex>

namespace kiln::detail {

/// Reads that wait for the whole queue. A short one goes through pinned memory, which on NVIDIA
/// takes a launch and its result from 16 µs to 12. Any thread may call it.
class BlockingReads {
public:
  BlockingReads(cl_context context, cl_command_queue queue) noexcept
      : context_(context), queue_(queue) {}

  void read(const DeviceMemory& from, const Piece& piece);

private:
  static constexpr std::size_t pinnedSize = std::size_t{32} << 10;

  void readInPlace(cl_mem from, const Piece& piece);
  bool tryPin();

  cl_context context_;
  cl_command_queue queue_;
  std::mutex mutex_;
  ClMemory buffer_;
  std::byte* pinned_ = nullptr;
};

} // namespace kiln::detail
