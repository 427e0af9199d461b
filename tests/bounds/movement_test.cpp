// How much a launch copies, on a device that has to.
#include <kiln/kiln.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace {

constexpr int side = 1000;
constexpr std::size_t rowBytes = side * sizeof(int);

template <class F>
kiln::Profile profileOf(const kiln::Range& range, const F& function) {
  auto kernel = kiln::makeKernel(function);
  kernel.setDevice(kiln::Device::best()).execute(range);
  return kernel.getProfile();
}

TEST(Movement, OneRowOfAVectorMovesAlone) {
  std::vector<int> grid(std::size_t{side} * side, 1);
  for (const int row : {0, 500, side - 1}) {
    const kiln::Profile profile = profileOf(side, [&](int x) { grid[row * side + x] += x; });
    EXPECT_LE(profile.bytesToDevice, rowBytes + 64);
    EXPECT_EQ(profile.bytesFromDevice, rowBytes);
    EXPECT_EQ(grid[row * side + 7], 8);
  }
  EXPECT_EQ(std::ranges::count(grid, 1), side * side - 3 * (side - 1));
}

TEST(Movement, WhatIsOnlyWrittenIsNotSent) {
  std::vector<int> grid(std::size_t{side} * side, 1);
  const kiln::Profile profile = profileOf(
      side, [to = grid.data() + side, from = grid.data()](int x) { to[x] = from[x] + x; });
  EXPECT_EQ(profile.bytesToDevice, rowBytes);
  EXPECT_EQ(profile.bytesFromDevice, rowBytes);
  EXPECT_EQ(grid[side + 7], 8);
}

TEST(Movement, StoresThatFillAnArrayBetweenThemAreNotSent) {
  std::vector<int> grid(std::size_t{side} * side);
  std::vector<int> edges(1);
  const kiln::Profile profile =
      profileOf(kiln::Range::create2D(side, side), [&edges, to = grid.data()](int x, int y) {
        if (x > 0 && x < side - 1 && y > 0 && y < side - 1) {
          to[y * side + x] = 1;
        } else {
          to[y * side + x] = 2;
          kiln::atomicAdd(edges[0], 1);
        }
      });
  EXPECT_LT(profile.bytesToDevice, rowBytes);
  EXPECT_EQ(std::ranges::count(grid, 2), edges[0]);
  EXPECT_EQ(std::ranges::count(grid, 1), (side - 2) * (side - 2));
}

TEST(Movement, ChangesThatDataDecidesComeBack) {
  std::vector<int> grid(std::size_t{side} * side);
  std::iota(grid.begin(), grid.end(), 0);
  profileOf(side * side, [data = grid.data()](int i) {
    if (data[i] % 3 == 0) data[i] = -1;
  });
  for (int i = 0; i < side * side; ++i) ASSERT_EQ(grid[i], i % 3 == 0 ? -1 : i);
}

TEST(Movement, BoundsCannotComeFromWhatStaysOnTheDevice) {
  std::vector<int> values(8);
  const std::vector<int> start{3};
  auto kernel = kiln::makeKernel([&start, data = values.data()](int i) { data[start[0] + i] = 1; });
  kernel.setExplicit(true).setDevice(kiln::Device::best());
  EXPECT_THROW(kernel.execute(4), kiln::DeviceError);
}

TEST(Movement, BoundsThatAreFarTooWideAreLeftToTheHost) {
  std::vector<int> values{0, 0, 5, 0};
  const std::int64_t stride = std::int64_t{1} << 40;
  auto kernel = kiln::makeKernel(
      [stride, data = values.data()](int i) { data[i] += data[i] > 9 ? data[stride * i] : 1; });
  // A device that was not named would be left for the next.
  EXPECT_THROW(kernel.setDevice(kiln::Device::best()).execute(4), kiln::DeviceError);
  kernel.setDevice(kiln::Device::threadPool()).execute(4);
  EXPECT_EQ(values, (std::vector{1, 1, 6, 1}));
}

} // namespace
