#pragma once

#include "opencl/pinned_memory.hpp"
#include "plan/piece.hpp"

#include <array>
#include <mutex>

namespace kiln::detail {

/// Moves large transfers through pinned memory. A driver given pageable memory copies it through
/// its own pinned memory on one thread, which is several times slower than the bus.
///
/// Each thread has a lane of two chunks: it fills or drains one while the device works on the
/// other.
class StagingRing {
public:
  static constexpr std::size_t laneCount = 12;
  static constexpr std::size_t chunkSize = std::size_t{4} << 20;

  StagingRing(cl_context context, cl_command_queue queue, std::size_t mostLanes) noexcept
      : context_(context), queue_(queue), mostLanes_(mostLanes) {}

  /// Both return when the transfer is complete.
  void upload(cl_mem to, const Image& image);
  void download(cl_mem from, std::span<const Piece> pieces);

private:
  struct Chunk {
    PinnedMemory memory{chunkSize};
    std::byte* pinned = nullptr;
    ClEvent transfer;
    Interval window{};
  };
  using Lane = std::array<Chunk, 2>;

  /// Hands each window of `whole` to `start(chunk)`, and calls `finish(chunk)` once the transfer
  /// that it began is complete.
  template <class Start, class Finish>
  void pump(Interval whole, Start start, Finish finish);

  cl_context context_;
  cl_command_queue queue_;
  std::size_t mostLanes_;
  std::mutex mutex_;
  std::array<Lane, laneCount> lanes_;
};

} // namespace kiln::detail
