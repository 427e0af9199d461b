#include "small_blocks.hpp"

#include <sys/mman.h>

namespace kiln::detail {

SmallBlocks::Cell* SmallBlocks::mapCells(std::uintptr_t address) noexcept {
  // One more, for the second byte of a block at the leaf's very end.
  constexpr std::size_t size = leafSpan / granule + 1;
  void* const made = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (made == MAP_FAILED) return nullptr;
  if (Cell* none = nullptr;
      !leafOf(address).compare_exchange_strong(none, static_cast<Cell*>(made)))
    munmap(made, size);
  return cellAt(address);
}

std::optional<Interval> SmallBlocks::find(std::uintptr_t address) noexcept {
  if (address >= leafSpan * leafCount) return std::nullopt;
  for (std::uintptr_t begin = address / granule * granule;
       begin != 0 && address - begin < smallestLargeBlock; begin -= granule) {
    const Cell* const cells = cellAt(begin);
    const unsigned first = cells != nullptr ? cells[0].load(std::memory_order_relaxed) : 0;
    if (first < startBit) continue;
    const std::size_t size =
        first - startBit + (std::size_t{cells[1].load(std::memory_order_relaxed)} << sizeBits);
    return address <= begin + size ? std::optional(Interval{begin, begin + size}) : std::nullopt;
  }
  return std::nullopt;
}

} // namespace kiln::detail
