// The `malloc` family's own contract, on both sides of the size at which blocks become large.
#include "managed.hpp"

#include <malloc.h>

#include <cstring>
#include <random>
#include <set>
#include <thread>

namespace kiln::test {
namespace {

constexpr std::array<std::size_t, 9> sizes{0,      1,      16,      16'383, 16'384,
                                           32'767, 32'768, 1 << 20, 5 << 20};

std::uintptr_t numberOf(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

TEST(Allocator, KeepsEveryAlignment) {
  for (const std::size_t size : sizes) {
    for (std::size_t alignment = 8; alignment <= std::size_t{4} << 20; alignment *= 8) {
      void* given = nullptr;
      EXPECT_EQ(posix_memalign(&given, alignment, size), 0);
      for (void* memory : {given, aligned_alloc(alignment, size), memalign(alignment, size)}) {
        EXPECT_EQ(numberOf(memory) % alignment, 0U);
        EXPECT_GE(malloc_usable_size(memory), size);
        std::memset(memory, 1, size);
        std::free(memory);
      }
      void* const made = operator new(size, std::align_val_t{alignment});
      EXPECT_EQ(numberOf(made) % alignment, 0U);
      operator delete(made, std::align_val_t{alignment});
    }
  }
}

TEST(Allocator, ClearsMemoryThatWasUsed) {
  for (const std::size_t size : sizes) {
    for (int round = 0; round < 3; ++round) {
      const std::span bytes(static_cast<char*>(std::calloc(size, 1)), size);
      EXPECT_EQ(std::ranges::count(bytes, 0), std::ssize(bytes));
      std::ranges::fill(bytes, 7);
      std::free(bytes.data());
    }
  }
}

TEST(Allocator, RefusesWhatCannotBeHad) {
  volatile std::size_t huge = SIZE_MAX - 100;
  errno = 0;
  const std::array refused{std::malloc(huge), std::calloc(huge / 2, 4),
                           reallocarray(nullptr, huge, 2)};
  EXPECT_THAT(refused, Each(nullptr));
  EXPECT_EQ(errno, ENOMEM);
  EXPECT_THROW(operator delete(operator new(huge)), std::bad_alloc);
  void* memory = nullptr;
  EXPECT_EQ(posix_memalign(&memory, 24, 100), EINVAL);
}

TEST(Allocator, ThreadsResizeBlocksAndLoseNoByte) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (unsigned seed = 0; seed < 4; ++seed) {
    threads.emplace_back([seed] {
      std::mt19937 random(seed);
      std::array<std::span<char>, 8> blocks{};
      for (int step = 0; step < 2000; ++step) {
        const std::size_t index = random() % blocks.size();
        const std::size_t size = 1 + random() % (std::size_t{16} << random() % 14);
        const auto mark = char(seed * blocks.size() + index);
        const std::size_t kept = std::min(size, blocks[index].size());
        blocks[index] = {static_cast<char*>(std::realloc(blocks[index].data(), size)), size};
        EXPECT_EQ(std::string_view(blocks[index].data(), kept).find_first_not_of(mark), SIZE_MAX);
        std::memset(blocks[index].data(), mark, size);
      }
      for (const std::span<char> block : blocks) std::free(block.data());
    });
  }
}

TEST(Allocator, LargeBlocksStartInDifferentCacheSets) {
  const std::vector<Words> arrays(8, Words(1 << 16));
  std::set<std::uintptr_t> offsets;
  for (const Words& array : arrays) offsets.insert(numberOf(array.data()) % 4096);
  EXPECT_GE(offsets.size(), 6U);
}

} // namespace
} // namespace kiln::test
