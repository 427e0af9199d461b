#include "cpu/local_arena.hpp"

#include "support/text.hpp"

#include <kiln/error.hpp>

#include <algorithm>
#include <atomic>
#include <cstdio>

namespace kiln::detail {

void* LocalArena::add(const LocalName* name, std::size_t bytes, std::size_t alignment) noexcept {
  constexpr std::size_t cacheLine = 64;
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, cacheLine), bytes) != 0) {
    std::fprintf(stderr, "kiln: out of memory for a Local of %zu bytes\n", bytes);
    std::abort();
  }
  entries_.push_back({name, std::unique_ptr<void, Free>(memory)});
  return memory;
}

LocalName* nameLocal(std::int64_t count, std::size_t elementSize) {
  constexpr std::uint64_t largest = std::uint64_t{1} << 32;
  if (count < 0) throw RangeError(concat("a Local cannot have a negative size: ", count));
  if (std::uint64_t(count) > largest / elementSize) {
    throw RangeError(
        concat("a Local of ", count, " elements is larger than any device's group memory"));
  }
  static constinit std::atomic<std::uintptr_t> named{0};
  return reinterpret_cast<LocalName*>(++named); // NOLINT(performance-no-int-to-ptr): never followed
}

} // namespace kiln::detail
