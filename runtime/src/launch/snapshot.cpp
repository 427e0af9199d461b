#include "launch/snapshot.hpp"

#include "cpu/thread_pool.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

namespace kiln::detail {

namespace {

/// The same pieces, with their host bytes packed together at `storage`.
Pieces relocated(const Pieces& pieces, std::byte* storage) {
  Pieces moved = pieces;
  for (Piece& piece : moved) {
    piece.host = storage;
    storage += piece.size;
  }
  return moved;
}

} // namespace

Pieces Snapshot::before() const { return relocated(pieces_, bytes_.get()); }

Pieces Snapshot::after() const { return relocated(pieces_, bytes_.get() + size_); }

template <class Work>
void Snapshot::forEachPart(const Work& work) const {
  constexpr std::size_t partSize = std::size_t{256} << 10;
  Pieces parts;
  for (std::size_t offset = 0; const Piece& piece : pieces_) {
    for (std::size_t done = 0; done < piece.size; done += partSize)
      parts.push_back({piece.host + done, offset + done, std::min(partSize, piece.size - done)});
    offset += piece.size;
  }
  std::atomic<std::size_t> next{0};
  const int width =
      size_ < 2 * partSize ? 1 : int(std::min(size_ / partSize, std::size_t(ThreadPool::size())));
  ThreadPool::run(width, [&](int) noexcept {
    for (std::size_t index = next++; index < parts.size(); index = next++)
      work(parts[index].host, parts[index].offset, parts[index].size);
  });
}

Snapshot::Snapshot(const Block& block) : pieces_(block.guardedResults), size_(totalSize(pieces_)) {
  if (size_ == 0) return;
  bytes_ = std::make_unique_for_overwrite<std::byte[]>(2 * size_); // NOLINT(*-avoid-c-arrays)
  forEachPart([&](const std::byte* host, std::size_t offset, std::size_t size) {
    copyFromHost(bytes_.get() + offset, host, size, block.unsure.intervals());
  });
}

void Snapshot::writeChanges() const {
  if (size_ == 0) return;
  forEachPart([&](std::byte* host, std::size_t offset, std::size_t size) {
    constexpr std::size_t stride = 64;
    const std::byte* const before = bytes_.get() + offset;
    const std::byte* const after = before + size_;
    std::byte unused{};
    for (std::size_t start = 0; start < size; start += stride) {
      const std::size_t end = std::min(start + stride, size);
      if (std::memcmp(before + start, after + start, end - start) == 0) continue;
      // With no branch, since which bytes of a number change is hard to predict.
      for (std::size_t index = start; index < end; ++index) {
        const std::array places{&unused, host + index};
        *places[before[index] != after[index] ? 1 : 0] = after[index];
      }
    }
  });
}

} // namespace kiln::detail
