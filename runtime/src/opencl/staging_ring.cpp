#include "opencl/staging_ring.hpp"

#include "cpu/thread_pool.hpp"
#include "support/first_error.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// Below this, a command's fixed cost outweighs what another thread adds.
constexpr std::size_t smallestWindow = std::size_t{512} << 10;

} // namespace

void StagingRing::upload(cl_mem to, const Image& image) {
  const auto start = [&](const Chunk& chunk, cl_event* event) {
    image.render(chunk.window, chunk.pinned);
    KILN_CL(clEnqueueWriteBuffer, queue_, to, CL_FALSE, chunk.window.begin, chunk.window.size(),
            chunk.pinned, 0, nullptr, event);
  };
  pump(spanOf(image.pieces), start, [](const Chunk&) {});
}

void StagingRing::download(cl_mem from, std::span<const Piece> pieces) {
  const auto start = [&](const Chunk& chunk, cl_event* event) {
    KILN_CL(clEnqueueReadBuffer, queue_, from, CL_FALSE, chunk.window.begin, chunk.window.size(),
            chunk.pinned, 0, nullptr, event);
  };
  pump(spanOf(pieces), start,
       [&](const Chunk& chunk) { scatter(pieces, chunk.window, chunk.pinned); });
}

template <class Start, class Finish>
void StagingRing::pump(Interval whole, Start start, Finish finish) {
  const std::size_t threads = std::min(mostLanes_, std::size_t(ThreadPool::size()));
  const std::size_t step =
      std::clamp(roundUp(whole.size() / (4 * threads), 4096), smallestWindow, chunkSize);
  const std::size_t windows = (whole.size() + step - 1) / step;

  const auto complete = [&](Chunk& chunk) {
    if (!chunk.transfer) return;
    const ClEvent transfer = std::move(chunk.transfer);
    cl_event event = transfer.get();
    KILN_CL(clWaitForEvents, 1, &event);
    finish(chunk);
  };

  const ClAccess api = cl(); // In a forked child this throws, before a lock that may be held.
  const std::lock_guard lock(mutex_);
  std::atomic<std::size_t> next{whole.begin};
  FirstError error;
  ThreadPool::run(int(std::min(threads, windows)), [&](int index) noexcept {
    Lane& lane = lanes_[std::size_t(index)];
    try {
      for (std::size_t turn = 0; !error.isSet(); ++turn) {
        Chunk& chunk = lane[turn % 2];
        complete(chunk);
        const std::size_t begin = next.fetch_add(step);
        if (begin >= whole.end) return complete(lane[(turn + 1) % 2]);
        chunk.pinned = chunk.memory.get(context_, queue_);
        chunk.window = {begin, std::min(begin + step, whole.end)};
        cl_event event = nullptr;
        start(chunk, &event);
        chunk.transfer.reset(event);
        KILN_CL(clFlush, queue_);
      }
    } catch (...) {
      error.offer(std::current_exception());
    }
  });
  if (error.isSet()) {
    // The next transfer must find no chunk in use.
    api->clFinish(queue_);
    for (Lane& lane : lanes_) {
      for (Chunk& chunk : lane) chunk.transfer.reset();
    }
  }
  error.rethrow();
}

} // namespace kiln::detail
