// What stays on a device that copies, and that the host sees the right values all the same.
#include "../batch/fusing.hpp"
#include "managed.hpp"

#include <barrier>
#include <cstring>
#include <memory>
#include <thread>

namespace kiln::test {
namespace {

/// What a launch moves, both ways.
template <class Body>
std::size_t movedBy(const Range& range, const Body& body) {
  const Profile profile = makeKernel(body).execute(range).getProfile();
  return profile.bytesToDevice + profile.bytesFromDevice;
}

TEST(Residency, ASteadyStepMovesNothing) {
  Words now = counting(count), next(count);
  const auto storage = std::make_unique<unsigned[]>(count); // NOLINT(*-avoid-c-arrays)
  unsigned* const total = storage.get();
  for (int step = 0; step < 6; ++step, now.swap(next)) {
    const std::size_t moved = movedBy(count, [&](int i) { next[i] = now[i] + 1; }) +
                              movedBy(count - 2, [&](int i) { total[i + 1] += next[i] - now[i]; });
    EXPECT_EQ(moved == 0, step != 0);
  }
  EXPECT_TRUE(isAbsent(total) && isAbsent(now.data()));
  EXPECT_EQ(now, counting(count, 6));
  EXPECT_THAT(std::vector(total, total + 3), ElementsAre(0, 6, 6));
  EXPECT_EQ(total[count - 1], 0U);
}

TEST(Residency, TheHostsAccessesMoveLittle) {
  Words words(std::size_t{1} << 16);
  const auto step = [&] { return movedBy(words.size(), [&](int i) { ++words[i]; }); };
  step();
  EXPECT_EQ(words[10], 1U);
  EXPECT_TRUE(isAbsent(&words.back()));
  EXPECT_EQ(step(), 0U);
  words[40'000] = 100;
  EXPECT_EQ(step(), 4096U);
  EXPECT_EQ(std::ranges::count(words, 3U), std::ssize(words) - 1);
  EXPECT_EQ(words[40'000], 101U);
}

TEST(Residency, WhatTheHostReadsInEachStepComesWhole) {
  // No other test has this size, whose block would remember that one's accesses.
  Words words(70'000);
  for (unsigned step = 1; step <= 4; ++step) {
    leaveOnDevice(words);
    EXPECT_EQ(words.front(), step);
    EXPECT_EQ(isAbsent(&words.back()), step <= 2);
    EXPECT_THAT(words, Each(step));
  }
}

TEST(Residency, TemporariesNeverMove) {
  Words total(count);
  for (unsigned step = 0; step < 4; ++step) {
    auto* const raw = static_cast<unsigned*>(std::malloc(count * sizeof(unsigned)));
    auto* const zeros = static_cast<unsigned*>(std::calloc(count, sizeof(unsigned)));
    std::size_t moved = movedBy(count / 2, [&](int i) { raw[2 * i] = raw[2 * i + 1] = step; });
    moved += movedBy(count, [&](int i) { total[i] += raw[i] + ++zeros[i]; });
    std::free(raw);
    std::free(zeros);
    EXPECT_EQ(moved == 0, step != 0);
  }
  EXPECT_THAT(total, Each(6U + 4U));
}

TEST(Residency, ClearingAnArrayDoesNotFetchIt) {
  constexpr int size = 200'000;
  Words words = counting(size);
  leaveOnDevice(words);
  std::memset(words.data(), 0, size * sizeof(unsigned));
  EXPECT_TRUE(isAbsent(words.data()));
  EXPECT_EQ(movedBy(size, [&](int i) { words[i] += i; }), 0U);
  std::memset(&words[10], 0, (size - 20) * sizeof(unsigned));
  EXPECT_TRUE(isAbsent(&words[size / 2]));
  Words want = counting(size);
  std::fill(want.begin() + 10, want.end() - 10, 0);
  EXPECT_EQ(words, want);
}

TEST(Residency, AVectorThatEachStepMakesNeverMoves) {
  Words total(count + 1);
  for (unsigned step = 0; step < 4; ++step) {
    // As an optimised constructor does it.
    auto* const made = static_cast<unsigned*>(operator new(90'000 * sizeof(unsigned)));
    made[0] = 0;
    std::memset(made + 1, 0, (90'000 - 1) * sizeof(unsigned));
    std::size_t moved = movedBy(90'000, [&](int i) { made[i] = step; });
    moved += movedBy(total.size(), [&](int i) { total[i] += made[i]; });
    operator delete(made);
    EXPECT_EQ(moved == 0, step != 0);
  }
  EXPECT_THAT(total, Each(6U));
}

TEST(Residency, FetchedMemoryOutlastsLaunchesOnItsNeighbours) {
  Words words(count);
  const std::span inner = std::span(words).subspan(10, count - 20);
  const auto storeBySystem = [](unsigned& to, unsigned value) {
    const iovec local{&value, sizeof value};
    const iovec remote{&to, sizeof to};
    return process_vm_writev(getpid(), &local, 1, &remote, 1, 0) > 0;
  };
  for (unsigned step = 1; step <= 4; ++step) {
    fetch(std::span(words).first(10));
    fetch(&words.back(), sizeof(unsigned));
    const std::size_t moved = movedBy(inner.size(), [cells = inner.data()](int i) { ++cells[i]; });
    EXPECT_TRUE(step == 1 || moved < 20'000);
    EXPECT_TRUE(isAbsent(&words[count / 2]));
    EXPECT_TRUE(storeBySystem(words[9], 100 * step) && storeBySystem(words.back(), 1000 * step));
    leaveOnDevice(words);
  }
  EXPECT_THAT(std::vector({words[9], words[10], words[count - 11], words.back()}),
              ElementsAre(401, 8, 8, 4001));
}

TEST(Residency, ReallocMayCutOffFetchedMemory) {
  constexpr int size = 5000;
  auto* cells = static_cast<unsigned*>(std::calloc(size + 8, sizeof(unsigned)));
  fetch(cells + size + 2, 4 * sizeof(unsigned));
  const std::unique_ptr<unsigned, decltype(&std::free)> shrunk(
      static_cast<unsigned*>(std::realloc(cells, size * sizeof(unsigned))), std::free);
  cells = shrunk.get();
  parallelFor(size, [=](int i) { cells[i] = i; });
  parallelFor(size, [=](int i) { ++cells[i]; });
  EXPECT_TRUE(isAbsent(cells));
  EXPECT_EQ(Words(cells, cells + size), counting(size, 1));
}

TEST(Residency, ALaunchMayReadFetchedMemoryAndWriteItsNeighbours) {
  Words words(count);
  for (unsigned step = 1; step <= 3; ++step) {
    fetch(words.data(), sizeof(unsigned));
    words[0] = step;
    parallelFor(count - 1, [inner = words.data() + 1, halo = std::span(words).first(1)](int i) {
      inner[i] += halo[0];
    });
  }
  EXPECT_THAT(std::vector(words.begin() + 1, words.end()), Each(6U));
}

TEST(Residency, APointerMayLieInAnotherBlockThanItsElements) {
  Words first(count), second(count);
  for (unsigned step = 0; step < 6; ++step) {
    addOne(first);
    for (Words* target : {&first, &second}) {
      // Its indices start where they would in a larger array.
      const std::ptrdiff_t start = target == &first ? 0 : second.data() - first.data();
      parallelFor(count, [start, cells = target->data() - start](int i) { ++cells[start + i]; });
    }
  }
  EXPECT_THAT(first, Each(12U));
  EXPECT_THAT(second, Each(6U));
}

TEST(Residency, AnotherSiteIsNotGivenAbsentMemory) {
  auto* const used = static_cast<unsigned*>(std::calloc(count, sizeof(unsigned)));
  leaveOnDevice({used, count});
  std::free(used);
  void* const other = std::calloc(count, sizeof(unsigned));
  EXPECT_FALSE(isAbsent(other));
  std::free(other);
}

TEST(Residency, LaunchesFuseWithNoBatch) {
  Words position(count), speed(count);
  detail::overrideFuse("always");
  const std::size_t before = detail::fusedLaunchCount();
  for (int step = 0; step < 6; ++step) {
    parallelFor(count, [&](int i) { speed[i] += 2; });
    parallelFor(count, [&](int i) { position[i] += speed[i]; });
    if (step == 3) speed[7] = 0;
  }
  EXPECT_EQ(position[7], 26U);
  EXPECT_EQ(position.back(), 42U);
  EXPECT_GE(detail::fusedLaunchCount() - before, 8U);
}

TEST(Residency, AHeldLaunchReadsWhatTheHostHadThen) {
  Words in(count, 1), out(count);
  fusedIn("always", [&] {
    for (unsigned step = 0; step < 4; ++step) {
      parallelFor(count, [&](int i) { out[i] += in[i]; });
      in[5] = step + 2;
    }
  });
  EXPECT_EQ(out[5], 10U);
  EXPECT_EQ(out[6], 4U);
}

TEST(Residency, PartsOfABlockStayThere) {
  Words words(2 * std::size_t{count});
  const std::span low = std::span(words).first(count);
  const std::span high = std::span(words).last(count - 3);
  unsigned* const middle = words.data() + count;
  leaveOnDevice(words);
  EXPECT_EQ(movedBy(high.size(), [&](int i) { high[i] += low[i]; }), 0U);
  EXPECT_EQ(movedBy(3, [&, first = words.data()](int i) { middle[i] += 2 * first[i]; }), 0U);
  EXPECT_EQ(movedBy(1, [&](int) { high[0] = words[count] + high[0]; }), 0U);
  EXPECT_THAT(std::vector(middle - 1, middle + 5), ElementsAre(1, 3, 3, 3, 5, 2));
  EXPECT_EQ(words.back(), 2U);
}

TEST(Residency, LaunchesThatReachABlockInTwoWaysFuse) {
  Words words = counting(count);
  leaveOnDevice(words);
  const unsigned* const in = words.data();
  unsigned* const out = words.data();
  const std::span<const unsigned> odd = std::span(words).subspan(1);
  const auto steps = [&] {
    for (int step = 0; step < 3; ++step) {
      parallelFor(count / 2, [=](int i) { out[2 * i + 1] = 2 * in[2 * i + 1]; });
      parallelFor(count / 2, [&](int i) { words[2 * i] += odd[2 * i]; });
    }
  };
  EXPECT_EQ(fusedIn("always", steps), 6U);
  EXPECT_TRUE(isAbsent(&words.front()) && isAbsent(&words.back()));
  for (unsigned i = 0; i < count; i += 2) {
    ASSERT_EQ(words[i], i + 1 + 14 * (i + 2));
    ASSERT_EQ(words[i + 1], 8 * (i + 2));
  }
}

TEST(Residency, LongRowsStayThere) {
  constexpr int width = 40'000;
  std::vector<Words> rows{counting(width), Words(width), Words(width + 5)};
  const std::array pointers{rows[2].data(), rows[1].data()};
  for (int step = 0; step < 3; ++step) {
    std::size_t moved =
        movedBy(Range::create2D(width, 2), [&](int x, int y) { rows[y + 1][x] += rows[0][x] + y; });
    moved += movedBy(Range::create2D(width - 1, 2),
                     [table = pointers.data()](int x, int y) { table[y][x + 1] += y; });
    EXPECT_EQ(moved < 1000, step != 0);
  }
  EXPECT_TRUE(isAbsent(rows[1].data()));
  EXPECT_THAT(std::vector({rows[0][7], rows[1][0], rows[1][7], rows[2][7], rows[2][width]}),
              ElementsAre(7, 0, 24, 24, 0));
}

TEST(Residency, ScatteredRowsDoNotUseUpTheMappings) {
  constexpr int row = 2048;
  Words words(std::size_t{400} * row);
  const auto mappings = [] { return occurrences(readFile("/proc/self/maps"), "---p"); };
  const auto mark = [cells = words.data()](int index) {
    parallelFor(4, [=](int i) { ++cells[index * row + i]; });
  };
  mark(0);
  const std::size_t before = mappings();
  for (int index = 1; index < 400; ++index) mark(index);
  EXPECT_LT(mappings(), before + 100);
  EXPECT_EQ(std::reduce(words.begin(), words.end()), 1600U);
}

TEST(Residency, GrowingKeepsTheContents) {
  Words words;
  auto* raw = static_cast<unsigned*>(std::calloc(5000, sizeof(unsigned)));
  for (unsigned round = 1; round <= 5; ++round) {
    words.resize(std::size_t{round} * 5000);
    void* const grown = std::realloc(raw, words.size() * sizeof(unsigned));
    raw = static_cast<unsigned*>(grown);
    std::fill_n(raw + words.size() - 5000, 5000, 0);
    leaveOnDevice(words);
    leaveOnDevice({raw, words.size()});
  }
  for (std::size_t index = 0; index < words.size(); index += 499) {
    EXPECT_EQ(words[index], 5 - index / 5000);
    EXPECT_EQ(raw[index], words[index]);
  }
  std::free(raw);
}

TEST(Residency, OtherWaysToLaunchSeeTheData) {
  Words words(count);
  leaveOnDevice(words);
  auto kernel = makeKernel([&](int i) { ++words[i]; });
  kernel.setDevice(Device::threadPool()).execute(count);
  leaveOnDevice(words);
  kernel.setDevice(getDefaultDevice()).executeAsync(count).wait();
  kernel.setExplicit(true).execute(count).get(words);
  leaveOnDevice(words);
  kernel.put(words).execute(count).get(words);
  leaveOnDevice(words);
  Program("__kernel void add(__global uint* a) { ++a[get_global_id(0)]; }")
      .execute("add", count, words);
  leaveOnDevice(words);
  EXPECT_EQ(reduce(count, 0U, std::plus(), [&](int i) { return words[i]; }), 10U * count);
  std::vector<Words> rows(2, Words(count));
  leaveOnDevice(rows[1]);
  parallelFor(count, [&](int i) { rows[i % 2][i] += words[i]; });
  EXPECT_THAT(std::vector(rows[1].begin(), rows[1].begin() + 2), ElementsAre(1, 11));
}

TEST(Residency, ALongReadIsFetchedAhead) {
  constexpr std::size_t mebibyte = (std::size_t{1} << 20) / sizeof(unsigned);
  Words words(64 * mebibyte);
  const auto sumUpTo = [&](std::size_t end) {
    return std::accumulate(words.data(), words.data() + end, std::size_t{0});
  };
  leaveOnDevice(words);
  EXPECT_EQ(sumUpTo(8 * mebibyte), 8 * mebibyte);
  for (int tries = 0; tries < 10'000 && isAbsent(&words[15 * mebibyte]); ++tries) usleep(1000);
  EXPECT_FALSE(isAbsent(&words[15 * mebibyte]));
  // A launch, and then a `free`, meet a fetch that is under way.
  leaveOnDevice(words);
  EXPECT_EQ(sumUpTo(20 * mebibyte), 2 * (20 * mebibyte));
  leaveOnDevice(words);
  EXPECT_EQ(sumUpTo(words.size()), 3 * words.size());
  leaveOnDevice(words);
  EXPECT_EQ(words.front(), 4U);
}

TEST(Residency, AResultMayBeTheNextLaunchsArgumentOrBound) {
  Words words(count), out(count);
  const unsigned& limit = words[count / 2];
  const unsigned* const limits = words.data();
  unsigned* const cells = out.data();
  for (int step = 0; step < 3; ++step) {
    leaveOnDevice(words);
    parallelFor(1, [&](int) { cells[10] += limit; });
    leaveOnDevice(words);
    parallelFor(1, [&](int) {
      for (unsigned index = 0; index < limits[3]; ++index) ++cells[index];
    });
  }
  EXPECT_THAT(std::vector(cells, cells + 11), ElementsAre(3, 3, 2, 2, 1, 1, 0, 0, 0, 0, 9));
}

TEST(Residency, ThreadsUseTheNeighboursOfWhatALaunchWrites) {
  Words words(count + 2);
  std::atomic<bool> isDone{false};
  std::array<std::atomic<unsigned>, 2> bumps{};
  std::vector<std::jthread> threads;
  for (const int side : {0, 1}) {
    threads.emplace_back([&, side] {
      for (; !isDone; ++bumps[side]) ++std::atomic_ref(side == 0 ? words.front() : words.back());
    });
  }
  // Both threads must also get on while the launches do.
  unsigned steps = 0;
  for (int round = 0; round < 100; ++round) {
    for (const unsigned first = bumps[0], second = bumps[1];
         first == bumps[0] || second == bumps[1]; ++steps)
      parallelFor(count, [inner = words.data() + 1](int i) { ++inner[i]; });
  }
  isDone = true;
  threads.clear();
  EXPECT_EQ(words.front(), bumps[0]);
  EXPECT_EQ(words.back(), bumps[1]);
  EXPECT_THAT(std::vector(words.begin() + 1, words.end() - 1), Each(steps));
}

TEST(Residency, ThreadsReadAResultTogetherAndLeaveItOnTheDevice) {
  constexpr int readers = 8;
  constexpr unsigned steps = 5;
  Words words(std::size_t{1} << 20);
  std::barrier turn(readers + 1);
  std::vector<std::jthread> threads;
  threads.reserve(readers);
  for (int reader = 0; reader < readers; ++reader) {
    threads.emplace_back([&, reader] {
      const std::span own =
          std::span(words).subspan(words.size() / readers * reader, words.size() / readers);
      for (unsigned step = 1; step <= steps; ++step) {
        turn.arrive_and_wait();
        EXPECT_EQ(std::ranges::count(own, step), std::ssize(own));
        turn.arrive_and_wait();
      }
    });
  }
  for (unsigned step = 1; step <= steps; ++step) {
    EXPECT_EQ(movedBy(words.size(), [&](int i) { ++words[i]; }) == 0, step != 1);
    turn.arrive_and_wait();
    turn.arrive_and_wait();
  }
}

} // namespace
} // namespace kiln::test
