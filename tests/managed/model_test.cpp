// Threads allocate, free, resize, launch, read, write and do I/O at random, on a device too small
// for all of it. Each keeps a plain copy of what its arrays should hold. They also share one block,
// of which each has a part that does not end at a page.
//
// KILN_TEST_SEED is the first seed, and KILN_TEST_SECONDS makes it go on with further ones.
#include "managed.hpp"
#include "process/fake_driver.hpp"

#include <kiln/detail/override_fuse.hpp>

#include <cstring>
#include <deque>
#include <random>
#include <thread>

namespace kiln::test {
namespace {

constexpr int threadCount = 3;
constexpr std::size_t sharedPart = 9001;

unsigned numberFrom(const char* variable) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? unsigned(std::stoul(text)) : 0;
}

class Actor {
public:
  Actor(unsigned seed, std::span<unsigned> shared) : random_(seed) {
    arrays_[0] = {shared, std::deque<unsigned>(shared.size())};
    for (Array& array : std::span(arrays_).subspan(1)) replace(array);
  }
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;
  ~Actor() {
    for (const Array& array : arrays_) check(array, {0, array.words.size()});
    for (const Array& array : std::span(arrays_).subspan(1)) std::free(array.words.data());
    std::fclose(file_);
  }

  void step() {
    Array& array = arrays_[below(arrays_.size())];
    const bool isOwn = &array != arrays_.data();
    const Part part = partOf(array);
    switch (below(16)) {
    case 0: return isOwn ? replace(array) : void();
    case 1: return isOwn ? resize(array) : void();
    case 2:
    case 3: return check(array, part);
    case 4: return poke(array);
    case 5: return clear(array, part);
    case 6: return passThroughFile(array, part);
    case 7: return sum(array, part);
    case 8: return gather(array, part);
    case 12: return fetch(array.words.subspan(part.first, part.size));
    case 13:
      for (int round = 0; round < 4; ++round) scramble(array, part);
      return;
    case 9: return static_cast<void>(std::chrono::steady_clock::now());
    case 10:
    case 11: return combine(array, part);
    default: return scramble(array, part);
    }
  }

private:
  struct Array {
    std::span<unsigned> words;
    /// Its blocks are small, and so never on a device.
    std::deque<unsigned> model;
  };
  struct Part {
    std::size_t first;
    std::size_t size;
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::size_t anySize() {
    // Few sizes, so that freed blocks are used again. The last takes the staged transfers.
    constexpr std::array<std::size_t, 6> sizes{100, 4096, 5000, 16'384, 50'001, 300'000};
    return sizes[below(sizes.size() - (below(4) == 0 ? 0 : 1))];
  }
  Part partOf(const Array& array) {
    if (below(2) == 0) return {0, array.words.size()};
    const std::size_t first = below(array.words.size());
    return {first, 1 + below(array.words.size() - first)};
  }

  void replace(Array& array) {
    std::free(array.words.data());
    const std::size_t size = anySize();
    array.model.assign(size, 0);
    if (below(2) == 0) {
      array.words = {static_cast<unsigned*>(std::calloc(size, sizeof(unsigned))), size};
      return;
    }
    array.words = {static_cast<unsigned*>(std::malloc(size * sizeof(unsigned))), size};
    parallelFor(size, [cells = array.words.data()](int i) { cells[i] = i; });
    std::iota(array.model.begin(), array.model.end(), 0);
  }

  void resize(Array& array) {
    const std::size_t size = below(2) == 0 ? anySize() : array.words.size() + below(2000);
    array.words = {
        static_cast<unsigned*>(std::realloc(array.words.data(), size * sizeof(unsigned))), size};
    std::ranges::fill(array.words.subspan(std::min(size, array.model.size())), 3);
    array.model.resize(size, 3);
  }

  static void check(const Array& array, Part part) {
    for (std::size_t index = part.first; index < part.first + part.size; ++index)
      ASSERT_EQ(array.words[index], array.model[index])
          << "at " << index << " of " << array.words.size();
  }

  void poke(Array& array) {
    for (std::size_t left = below(5); left-- != 0;) {
      const std::size_t index = below(array.words.size());
      array.words[index] = array.model[index] = random_();
    }
  }

  static void clear(Array& array, Part part) {
    std::memset(&array.words[part.first], 0, part.size * sizeof(unsigned));
    std::fill_n(array.model.begin() + std::ptrdiff_t(part.first), part.size, 0);
  }

  /// Another array, and as much of the part as fits it.
  Array& partnerOf(const Array& array, Part& part) {
    const auto own = std::size_t(&array - arrays_.data());
    Array& other = arrays_[(own + 1 + below(arrays_.size() - 1)) % arrays_.size()];
    part.size = std::min(part.size, other.words.size());
    return other;
  }

  void passThroughFile(Array& array, Part part) {
    Array& to = partnerOf(array, part);
    const std::size_t bytes = part.size * sizeof(unsigned);
    ASSERT_EQ(pwrite(fileno(file_), &array.words[part.first], bytes, 0), ssize_t(bytes));
    ASSERT_EQ(pread(fileno(file_), to.words.data(), bytes, 0), ssize_t(bytes));
    std::copy_n(array.model.begin() + std::ptrdiff_t(part.first), part.size, to.model.begin());
  }

  void scramble(Array& array, Part part) {
    const unsigned salt = random_();
    const std::span view = array.words.subspan(part.first, part.size);
    auto byPointer =
        makeKernel([=, cells = view.data()](int i) { cells[i] = cells[i] * 3 + salt; });
    switch (below(8)) {
    case 0: byPointer.setDevice(Device::threadPool()).execute(part.size); break;
    case 1: byPointer.executeAsync(part.size).wait(); break;
    case 2:
    case 3: parallelFor(part.size, [=](int i) { view[i] = view[i] * 3 + salt; }); break;
    default: byPointer.execute(part.size);
    }
    for (std::size_t index = part.first; index < part.first + part.size; ++index)
      array.model[index] = array.model[index] * 3 + salt;
  }

  void combine(Array& array, Part part) {
    const Array& from = partnerOf(array, part);
    parallelFor(part.size,
                [to = &array.words[part.first], in = from.words.data()](int i) { to[i] = ~in[i]; });
    for (std::size_t index = 0; index < part.size; ++index)
      array.model[part.first + index] = ~from.model[index];
  }

  /// An open array's extent is its whole block, so the shared one is left out.
  void gather(Array& array, Part part) {
    const Array& from = partnerOf(array, part);
    if (&from == arrays_.data()) return;
    const unsigned* const table = from.words.data();
    unsigned* const cells = &array.words[part.first];
    for (std::size_t index = part.first; index < part.first + part.size; ++index)
      array.model[index] = from.model[array.model[index] % from.model.size()];
    parallelFor(part.size, [=, size = unsigned(from.words.size())](int i) { cells[i] %= size; });
    parallelFor(part.size, [=](int i) { cells[i] = table[cells[i]]; });
  }

  static void sum(const Array& array, Part part) {
    const auto first = array.model.begin() + std::ptrdiff_t(part.first);
    EXPECT_EQ(reduce(part.size, 0U, std::plus(),
                     [cells = &array.words[part.first]](int i) { return cells[i]; }),
              std::reduce(first, first + std::ptrdiff_t(part.size)));
  }

  std::mt19937 random_;
  std::array<Array, 6> arrays_;
  std::FILE* file_ = std::tmpfile();
};

void runSeed(unsigned seed) {
  // Each new sequence that is fused costs a build.
  detail::overrideFuse(seed % 16 == 15 ? "always" : "auto");
  Words shared(threadCount * sharedPart);
  std::vector<std::jthread> threads;
  threads.reserve(threadCount);
  for (int index = 0; index < threadCount; ++index) {
    threads.emplace_back([&, index] {
      SCOPED_TRACE(seed);
      Actor actor(seed * threadCount + index,
                  std::span(shared).subspan(index * sharedPart, sharedPart));
      for (int step = 0; step < 300 && !testing::Test::HasFailure(); ++step) actor.step();
    });
  }
}

TEST(Model, RandomProgramsOnSeveralThreads) {
  const std::string log = onDevice(
      [] {
        fakeDriver().memorySize = std::size_t{3} << 20;
        const std::time_t end = std::time(nullptr) + numberFrom("KILN_TEST_SECONDS");
        const unsigned first = numberFrom("KILN_TEST_SEED");
        for (unsigned seed = first; (seed < first + 4 || std::time(nullptr) < end) && !HasFailure();
             ++seed) {
          alarm(300);
          runSeed(seed);
        }
      },
      {{"KILN_LOG", "debug"}});
  EXPECT_TRUE(log.find("eviction from a full device") != std::string::npos);
}

} // namespace
} // namespace kiln::test
