// Host bytes, and where they lie in a device buffer.
#pragma once

#include "support/interval.hpp"
#include "support/recycler.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace kiln::detail {

struct Piece {
  std::byte* host;
  std::size_t offset;
  std::size_t size;

  [[nodiscard]] std::size_t endOffset() const noexcept { return offset + size; }
  [[nodiscard]] Interval onHost() const noexcept {
    const auto address = reinterpret_cast<std::uintptr_t>(host);
    return {address, address + size};
  }
  /// The part at these host addresses, which must lie within it.
  [[nodiscard]] Piece at(Interval addresses) const noexcept {
    const std::size_t skipped = addresses.begin - onHost().begin;
    return {host + skipped, offset + skipped, addresses.size()};
  }
  friend bool operator==(const Piece&, const Piece&) = default;
};

/// Sorted by offset, and disjoint.
using Pieces = QuickVector<Piece>;

/// A pointer in a device buffer, and the address that it holds there.
struct Patch {
  std::size_t offset;
  std::uint64_t address;

  [[nodiscard]] std::size_t endOffset() const noexcept { return offset + sizeof address; }
  friend bool operator==(const Patch&, const Patch&) = default;
};

/// What a device buffer should hold: `pieces`, then `overlays` on top, then `patches`. Each list
/// is sorted by offset. Bytes between the pieces are padding, and may be overwritten.
struct Image {
  std::span<const Piece> pieces;
  std::span<const Piece> overlays = {};
  std::span<const Patch> patches = {};
  /// Host addresses in `pieces` at which there may be no memory, sorted. Those then give zeros.
  std::span<const Interval> unsure = {};

  /// Writes the bytes for the buffer offsets `window` to `to`.
  void render(Interval window, std::byte* to) const;
};

/// `memcpy`, but for the addresses in `unsure`, which are as in `Image`.
void copyFromHost(std::byte* to, const std::byte* host, std::size_t size,
                  std::span<const Interval> unsure);

/// The reverse of `Image::render`: `from` holds the bytes for the buffer offsets `window`.
void scatter(std::span<const Piece> pieces, Interval window, const std::byte* from);

/// The buffer offsets from the first piece to the last. There must be one.
inline Interval spanOf(std::span<const Piece> pieces) {
  return {pieces.front().offset, pieces.back().endOffset()};
}

std::size_t totalSize(std::span<const Piece> pieces);

/// Appends the parts of `pieces` that lie at these host addresses. The pieces must be in the host's
/// order too, as a block's segments are.
void appendWithin(std::span<const Piece> pieces, Interval addresses, Pieces& parts);

} // namespace kiln::detail
