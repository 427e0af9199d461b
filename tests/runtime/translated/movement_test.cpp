// What moves to a device and back, for kernels that the translator described.
#include "support/on_devices.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <span>
#include <thread>

namespace kiln::test {
namespace {

KILN_DEVICE_SUITE(Movement, Device::all());

void bump(int* value) { ++*value; }

TEST_P(Movement, SkippedElementsSurviveAndHelpersMayWrite) {
  std::vector<int> sparse(100, 7);
  parallelFor(100, [&](int i) {
    if (i % 10 == 0) sparse[i] = 0;
  });
  EXPECT_EQ(std::ranges::count(sparse, 7), 90);
  parallelFor(100, [&](int i) { bump(sparse.data() + i); });
  EXPECT_THAT(std::span(sparse).first(2), ElementsAre(1, 8));
}

TEST_P(Movement, ViewsAtEveryAlignmentLeaveTheirNeighboursAlone) {
  for (int first = 0; first < 9; ++first) {
    std::vector<unsigned char> bytes(32, 1);
    const std::span<unsigned char> view = std::span(bytes).subspan(first, 13);
    const std::span<const unsigned char> next = std::span(bytes).subspan(first + 12 + first % 2, 5);
    parallelFor(12, [=](int i) { view[i] += next[i % 5]; });
    for (int i = 0; i < 32; ++i) ASSERT_EQ(bytes[i], i >= first && i < first + 12 ? 2 : 1) << first;
  }
}

TEST_P(Movement, ACapturedScalarIsWrittenBack) {
  const std::vector<unsigned> values = counting(100, 8);
  unsigned found = 0;
  parallelFor(100, [&](int i) {
    if (i == 41) found = values[i];
  });
  EXPECT_EQ(found, 49U);
}

TEST_P(Movement, NestedVectorsMayBeRagged) {
  std::vector<std::vector<int>> ragged{{1}, {}, {1, 2, 3}};
  auto kernel = makeKernel([&](int row) {
    for (int& x : ragged[row]) x *= int(ragged[row].size());
  });
  kernel.execute(3);
  EXPECT_EQ(ragged, (std::vector<std::vector<int>>{{1}, {}, {3, 6, 9}}));

  kernel.setExplicit(true).execute(3);
  ragged[2][0] = 100;
  kernel.put(std::span(ragged[2]).first(1)).execute(3).get(ragged);
  EXPECT_EQ(ragged, (std::vector<std::vector<int>>{{1}, {}, {300, 54, 81}}));
}

TEST_P(Movement, StringsMayLieInsideTheirOwnVector) {
  std::vector<std::string> words{"short", "", "long enough to be on the heap"};
  parallelFor(3, [&](int i) {
    for (char& c : words[i]) c = c == 'o' ? '0' : c;
  });
  EXPECT_THAT(words, ElementsAre("sh0rt", "", "l0ng en0ugh t0 be 0n the heap"));
}

TEST_P(Movement, EmptyVectorsStringsAndConstantsCanBeRead) {
  const std::vector<int> none;
  const std::string text = "kernel";
  for (const std::size_t tapCount : {std::size_t{3}, std::size_t{1} << 21}) {
    const std::vector<unsigned> taps = counting(tapCount, 1);
    const Constant<unsigned> weights{taps};
    std::vector<std::size_t> got(6);
    parallelFor(6, [&](int i) { got[i] = none.size() + std::size_t(text[i]) * weights[i % 3]; });
    EXPECT_THAT(got, ElementsAre('k', 'e' * 2, 'r' * 3, 'n', 'e' * 2, 'l' * 3));
  }
}

constexpr std::size_t count = 4096;
constexpr std::size_t bytes = count * sizeof(int);

TEST_P(Movement, OnlyWhatIsWrittenComesBackAndExplicitModeMovesNothing) {
  std::vector<int> in(count, 1);
  std::vector<int> out(count);
  auto kernel = makeKernel([&](int i) { out[i] += in[i]; });
  kernel.execute(count, 3);
  EXPECT_THAT(out, Each(3));
  EXPECT_EQ(kernel.getProfile().device, device());
  EXPECT_EQ(kernel.getProfile().bytesFromDevice, copied(bytes));

  kernel.setExplicit(true).put(in).put(out).execute(count).execute(count);
  EXPECT_EQ(kernel.getProfile().bytesToDevice + kernel.getProfile().bytesFromDevice, 0U);
  kernel.get(out);
  EXPECT_THAT(out, Each(5));
}

TEST_P(Movement, AnImageThatIsOverwrittenWholeIsNotUploaded) {
  std::vector<int> image(count, -1);
  int width = 64;
  auto kernel = makeKernel([&](int x, int y) { image[y * width + x] = x + y; });
  EXPECT_EQ(kernel.execute(Range::create2D(64, 64)).getProfile().bytesToDevice, 0U);
  EXPECT_EQ(image.back(), 126);

  image.assign(count, -1);
  // Only the stretches that it writes come back, so the gaps between them need not go.
  EXPECT_EQ(kernel.execute(Range::create2D(63, 64)).getProfile().bytesToDevice, 0U);
  EXPECT_EQ(std::ranges::count(image, -1), 64);
}

TEST_P(Movement, BuffersStayResidentAndSeeTheHostsWrites) {
  Buffer<int> now(std::vector<int>(count, 1));
  Buffer<int> next(count);
  auto step = makeKernel([&](int i) { next[i] = now[(i + 1) % count] * 2; });
  for (int k = 0; k < 4; ++k) {
    step.execute(count);
    std::swap(now, next);
  }
  EXPECT_EQ(step.getProfile().bytesToDevice, 0U);
  EXPECT_EQ(now.read()[0], 16);
  now[1] = 50;
  parallelFor(count, [=](int i) { next[i] = now[i] + 1; });
  EXPECT_EQ(next[1], 51);
  EXPECT_EQ(next[2], 17);
}

TEST_P(Movement, AHostOnlyKernelSeesWhatADeviceWroteAndTheOtherWayRound) {
  const Buffer<int> values(count);
  auto add = makeKernel([=](int i) { values[i] += 3; });
  auto twice = makeKernel([=](int i) KILN_HOST_ONLY { values[i] *= 2; });
  const Event first = add.executeAsync(count);
  const Event second = twice.executeAsync(count);
  add.execute(count);
  EXPECT_THAT(contents(values), Each(9));
  EXPECT_EQ(add.getProfile().device, device());
  EXPECT_FALSE(twice.getProfile().device.isOpenCL());
}

TEST_P(Movement, AKernelClassWithWrittenMembersCanBeCancelled) {
  struct Ticker : Kernel {
    std::array<int, 8> ticks{};
    void run() override { ++ticks[getGlobalId()]; }
  } ticker;
  std::thread canceller([&] {
    while (ticker.getCurrentPass() < 5) std::this_thread::yield();
    ticker.cancel();
  });
  ticker.execute(8, INT_MAX);
  canceller.join();
  EXPECT_THAT(ticker.ticks, Each(ticker.getCurrentPass() + 1));
}

TEST_P(Movement, TheLargestGroupOfASmallKernelIsAtLeastTheUsual1024) {
  std::vector<int> sums(2048);
  const Local<int> tile(1024);
  auto kernel = makeKernel([&](int i) {
    tile[getLocalId()] = i;
    localBarrier();
    sums[i] = i + tile[1023 - getLocalId()];
  });
  if (device().getMaxGroupSize() < 1024) GTEST_SKIP() << "the device has smaller groups";
  EXPECT_GE(kernel.getMaxGroupSize(), 1024);
  kernel.execute(Range::create(2048, 1024));
  EXPECT_EQ(sums.front(), 1023);
  EXPECT_EQ(sums.back(), 3071);
}

KILN_DEVICE_SUITE(ScatteredRows, openClDevices());

TEST_P(ScatteredRows, CannotHaveTheirAddressesUsed) {
  const std::array<char, 2> onStack{};
  const std::vector<std::string_view> rows{"a literal", {onStack.data(), 2}};
  std::vector<int> out(2);
  auto kernel =
      makeKernel([&](int i) { out[i] = std::less{}(rows[i].data(), rows[1].data()) + rows[i][0]; });
  EXPECT_THAT(thrown<DeviceError>([&] { kernel.execute(2); }), HasSubstr("too far apart"));

  if (std::getenv("KILN_DEVICE")) GTEST_SKIP() << "a named device has no fallback";
  resetDefaultDevice();
  EXPECT_THAT(kernel.execute(2).getProfile().fallbackReason, HasSubstr("addresses of 'rows[]'"));
  EXPECT_THAT(out, ElementsAre(std::less{}(rows[0].data(), rows[1].data()) + 'a', 0));
}

TEST(LooseBounds, OfATableOfPointersSpareWhatFollowsIt) {
  struct Row {
    const unsigned* cells;
    unsigned weight;
  };
  struct {
    std::array<const unsigned*, 2> pointers;
    std::array<Row, 2> rows;
    std::array<unsigned, 8> out;
  } all{};
  const std::vector<unsigned> cells(8, 3);
  all.pointers.fill(cells.data());
  all.rows.fill({cells.data(), 2});
  // Each byte could be as much as 255.
  const std::vector<std::uint8_t> picked{0, 1, 0, 1, 0, 1, 0, 1};
  parallelFor(8, [&, table = all.pointers.data(), out = all.out.data()](int i) {
    out[i] = table[picked[i]][i];
  });
  EXPECT_THAT(all.out, Each(3U));
  parallelFor(8, [&, table = all.rows.data(), out = all.out.data()](int i) {
    out[i] += table[picked[i]].weight * table[picked[i]].cells[i];
  });
  EXPECT_THAT(all.out, Each(9U));
}

TEST(BufferAndItsHostData, AreNeverTwoCopiesInOneLaunch) {
  const Buffer<int> numbers(2);
  const std::span<int> onHost = numbers.write();
  auto kernel = makeKernel([&](int i) { (i == 0 ? numbers[0] : onHost[1]) = 1; });
  kernel.execute(2);
  EXPECT_THAT(contents(numbers), ElementsAre(1, 1));
}

KILN_DEVICE_SUITE(LongRanges, openClDevices());

TEST_P(LongRanges, AreSlicedWithoutLosingOrRepeatingAnItem) {
  const std::int64_t size =
      (std::int64_t{1} << (device().getKind() == DeviceKind::Gpu ? 33 : 30)) + 1003;
  const std::int64_t offset = 77;
  std::vector<int> visits(3000);
  parallelFor(Range(size).withOffset(offset), [&](std::int64_t i) {
    // The last 2000 items, and any beyond them.
    const std::int64_t place = i - offset - getGlobalSize<std::int64_t>() + 2000;
    if (place >= 0) ++visits[place];
  });
  EXPECT_THAT(std::span(visits).first(2000), Each(1));
  EXPECT_THAT(std::span(visits).last(1000), Each(0));
}

} // namespace
} // namespace kiln::test
