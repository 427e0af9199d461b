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
  /// Reserves the map, which takes memory only where there are blocks. The rest needs it.
  static bool tryStart() noexcept;

  /// What to ask the next allocator for: the block then has two bytes of the map, and the address
  /// just past it does not start another.
  static constexpr std::size_t paddedSize(std::size_t size) noexcept {
    return std::max(size + (size % granule == 0 ? 1 : 0), granule + 1);
  }

  /// The size must be below `smallestLargeBlock`.
  static void add(std::uintptr_t begin, std::size_t size) noexcept {
    Cell* const cells = map + begin / granule;
    cells[1].store(std::uint8_t((size >> sizeBits) ^ secondMask), std::memory_order_relaxed);
    cells[0].store(std::uint8_t(size | startBit), std::memory_order_relaxed);
  }
  static void remove(std::uintptr_t begin) noexcept {
    map[begin / granule].store(1, std::memory_order_relaxed);
  }
  /// Whether a block has ever started about there.
  static bool hasStartedAt(std::uintptr_t address) noexcept {
    return address < addressLimit && map[address / granule].load(std::memory_order_relaxed) != 0;
  }
  /// The block that the address lies in, or just past.
  static std::optional<Interval> find(std::uintptr_t address) noexcept;

private:
  using Cell = std::atomic<std::uint8_t>;

  static constexpr std::size_t addressLimit = std::size_t{1} << 48;
  static constexpr std::size_t granule = 16;
  static constexpr unsigned sizeBits = 7;
  static constexpr unsigned startBit = 1U << sizeBits;
  /// A short block's second byte must not be zero, which would erase the mark of a freed one.
  static constexpr unsigned secondMask = startBit - 1;
  static_assert(smallestLargeBlock <= 1U << 2 * sizeBits);

  static inline constinit Cell* map = nullptr;
};

} // namespace kiln::detail
