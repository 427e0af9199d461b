// Where the next allocator's blocks start, and how long they are, so that any pointer into one has
// an extent.
//
// A map has a byte for every 16 bytes of addresses. A block's first two hold its size, seven bits
// in each, and the top bit of the first marks a start. No two blocks share a byte, so it needs no
// lock.
#pragma once

#include "support/heap_interface.hpp"

#include <algorithm>

namespace kiln::detail {

class SmallBlocks {
public:
  /// What to ask the next allocator for: the block then has two bytes of the map, and the address
  /// just past it does not start another.
  static constexpr std::size_t paddedSize(std::size_t size) noexcept {
    return std::max(size, granule) + (size % granule == 0 || size < granule ? 1 : 0);
  }

  /// The size must be below `smallestLargeBlock`.
  static void add(std::uintptr_t begin, std::size_t size) noexcept {
    Cell* cells = cellAt(begin);
    if (cells == nullptr && (cells = mapCells(begin)) == nullptr) return;
    cells[1].store(std::uint8_t(size >> sizeBits), std::memory_order_relaxed);
    cells[0].store(std::uint8_t(size | startBit), std::memory_order_relaxed);
  }
  static void remove(std::uintptr_t begin) noexcept {
    if (Cell* cell = cellAt(begin)) cell->store(0, std::memory_order_relaxed);
  }
  /// The block that the address lies in, or just past.
  static std::optional<Interval> find(std::uintptr_t address) noexcept;

private:
  using Cell = std::atomic<std::uint8_t>;

  static constexpr std::size_t granule = 16;
  static constexpr unsigned sizeBits = 7;
  static constexpr unsigned startBit = 1U << sizeBits;
  static_assert(smallestLargeBlock <= 1U << 2 * sizeBits);
  /// The map is made a leaf at a time, and takes memory only where there are blocks.
  static constexpr std::size_t leafSpan = std::size_t{1} << 30;
  static constexpr std::size_t leafCount = std::size_t{1} << 18;

  static std::atomic<Cell*>& leafOf(std::uintptr_t address) noexcept {
    return leaves[address / leafSpan % leafCount];
  }
  static Cell* cellAt(std::uintptr_t address) noexcept {
    Cell* const leaf = leafOf(address).load(std::memory_order_acquire);
    return leaf != nullptr ? leaf + address % leafSpan / granule : nullptr;
  }
  static Cell* mapCells(std::uintptr_t address) noexcept;

  static inline constinit std::array<std::atomic<Cell*>, leafCount> leaves{};
};

} // namespace kiln::detail
