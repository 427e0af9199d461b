#include "small_blocks.hpp"

#include <sys/mman.h>

namespace kiln::detail {

bool SmallBlocks::tryStart() noexcept {
  constexpr std::size_t size = addressLimit / granule;
  void* const made = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (made == MAP_FAILED) return false;
  for (const int advice : {MADV_DONTDUMP, MADV_NOHUGEPAGE}) madvise(made, size, advice);
  map = static_cast<Cell*>(made);
  return true;
}

std::optional<Interval> SmallBlocks::find(std::uintptr_t address) noexcept {
  if (map == nullptr || address >= addressLimit) return std::nullopt;
  for (std::uintptr_t begin = address / granule * granule;
       begin != 0 && address - begin < smallestLargeBlock; begin -= granule) {
    const Cell* const cells = map + begin / granule;
    const unsigned first = cells[0].load(std::memory_order_relaxed);
    if (first < startBit) continue;
    const std::size_t size =
        first - startBit +
        (std::size_t{cells[1].load(std::memory_order_relaxed) ^ secondMask} << sizeBits);
    return address <= begin + size ? std::optional(Interval{begin, begin + size}) : std::nullopt;
  }
  return std::nullopt;
}

} // namespace kiln::detail
