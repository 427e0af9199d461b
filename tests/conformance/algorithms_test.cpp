// Reductions and scans, in the shapes for both CPUs and GPUs.
#include "affine.hpp"
#include "on_device.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <numeric>
#include <span>
#include <stdexcept>

namespace {

using kiln::Range;
using kiln::detail::Strategy;
using testing::Each;
using testing::HasSubstr;

constexpr std::array strategies{Strategy::Chunks, Strategy::Groups};

std::vector<int> scattered(int count) {
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i) values[i] = i * 7919 % 1013 - 500;
  return values;
}

class Algorithms : public OnDevice {
protected:
  // A device that was named is never left.
  void SetUp() override { kiln::setDefaultDevice(GetParam()); }
  void TearDown() override { kiln::resetDefaultDevice(); }

  /// Oclgrind interprets each instruction.
  static int many() { return GetParam().getName().starts_with("Oclgrind") ? 8'003 : 100'003; }

  /// Expects this result from each strategy.
  template <class T, class Op, class Map>
  static void expectReduction(const T& expected, const Range& range, T init, Op op, Map map) {
    for (const Strategy strategy : strategies) {
      EXPECT_EQ(kiln::detail::reduceWith(strategy, nullptr, range, init, op, map), expected)
          << range.getItemCount() << " items, strategy " << static_cast<int>(strategy);
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, Algorithms, testing::ValuesIn(devicesUnderTest()), nameOfDevice);

TEST_P(Algorithms, ReduceSumsAnyNumberOfItems) {
  for (const int count : {0, 1, 256, 1000, many()}) {
    const std::vector<int> in = scattered(count);
    const auto element = [&](int i) { return in[i]; };
    const long long sum = std::accumulate(in.begin(), in.end(), 5LL);
    expectReduction(sum, count, 5LL, std::plus<>(), element);
    EXPECT_EQ(kiln::reduce(count, 5LL, std::plus<>(), element), sum);
    EXPECT_EQ(kiln::reduce(GetParam(), count, 5LL, std::plus<>(), element), sum);
  }
}

struct Best {
  int value, index;
  bool operator==(const Best&) const = default;
};

TEST_P(Algorithms, ReduceFindsTheBestOfATwoDimensionalRange) {
  expectReduction(
      Best{0, 4 * 31 + 9}, Range::create2D(31, 17), Best{-1000, -1},
      [](Best a, Best b) { return a.value > b.value ? a : b; },
      [](int x, int y) { return Best{-(x - 9) * (x - 9) - (y - 4) * (y - 4), y * 31 + x}; });
}

TEST_P(Algorithms, ReduceRunsTheMapOnceAsEachItem) {
  for (const auto& [width, height, depth] : {std::array{7, 11, 13}, std::array{300, 3, 9}}) {
    const int count = width * height * depth;
    std::vector<int> visits(count);
    const auto visit = [&visits] {
      using kiln::getGlobalId, kiln::getGlobalSize;
      const int row = (getGlobalId(2) - 100) * getGlobalSize(1) + getGlobalId(1) - 2;
      return ++visits[row * getGlobalSize(0) + getGlobalId(0) + 5] > 0;
    };
    expectReduction(count, Range::create3D(width, height, depth).withOffset(-5, 2, 100), 0,
                    std::plus<>(), visit);
    EXPECT_THAT(visits, Each(std::ssize(strategies)));
  }
}

TEST_P(Algorithms, ReduceTakesWideIdsAndRepeatsItsOrder) {
  constexpr std::int64_t first = std::int64_t{1} << 40;
  const Range range = Range::create(many()).withOffset(first);
  const auto term = [](std::int64_t i) { return 1 / static_cast<float>(i - first + 1); };
  for (const Strategy strategy : strategies) {
    const auto sum = [&] {
      return kiln::detail::reduceWith(strategy, nullptr, range, 0.0F, std::plus<>(), term);
    };
    const float once = sum();
    EXPECT_NEAR(once, std::log(many() + 0.5) + 0.5772157, 1e-3);
    EXPECT_EQ(sum(), once);
  }
}

TEST_P(Algorithms, ReduceNamesTheItemThatFails) {
  const std::vector<int> ones(1000, 1);
  for (const Strategy strategy : strategies) {
    const auto sumOf = [&](int count) {
      return kiln::detail::reduceWith(strategy, nullptr, count, 0, std::plus<>(),
                                      [&](int i) { return ones.at(i); });
    };
    EXPECT_THAT(messageOf<kiln::KernelError>([&] { sumOf(1001); }), HasSubstr("item 1000:"));
    EXPECT_EQ(sumOf(1000), 1000);
  }
}

TEST_P(Algorithms, ReduceRunsAHostOnlyMapOnTheHost) {
  const std::function<int(int)> twice = [](int i) { return 2 * i; };
  EXPECT_EQ(kiln::reduce(100, 0, std::plus<>(), [&](int i) KILN_HOST_ONLY { return twice(i); }),
            9900);
}

TEST_P(Algorithms, FailuresNameTheUsersFunction) {
  const std::vector<int> values(10);
  const auto nameAt = [](int line) {
    return "'lambda at algorithms_test.cpp:" + std::to_string(line) + "'";
  };
  const int line = __LINE__ + 1;
  const auto map = [&](int i) { return values.at(i); };
  const auto op = [&](int a, int b) { return values.at(a + b + 10); };
  std::vector<int> out(values.size());
  const std::string ofReduce =
      messageOf<kiln::KernelError>([&] { kiln::reduce(GetParam(), 11, 0, std::plus<>(), map); });
  const std::string ofScan =
      messageOf<kiln::KernelError>([&] { kiln::inclusiveScan(GetParam(), values, out, op); });
  EXPECT_NE(ofReduce.find(nameAt(line)), std::string::npos) << ofReduce;
  EXPECT_NE(ofScan.find(nameAt(line + 1)), std::string::npos) << ofScan;
}

TEST_P(Algorithms, ScansAgreeWithTheStandardLibrary) {
  for (const int count : {0, 1, 1000, many()}) {
    const std::vector<int> in = scattered(count);
    std::vector<int> got(count + 1, 77), expected = got;
    kiln::inclusiveScan(in, got);
    std::inclusive_scan(in.begin(), in.end(), expected.begin());
    EXPECT_EQ(got, expected);
    kiln::exclusiveScan(GetParam(), in, got, 3);
    std::exclusive_scan(in.begin(), in.end(), expected.begin(), 3);
    EXPECT_EQ(got, expected);
  }
}

TEST_P(Algorithms, ScansKeepTheOrderOfTheirOperands) {
  // Around the end of a group's first tile, and with several tiles for each group.
  for (const int count : {1, 8, 1791, 1792, 1793, many()}) {
    std::vector<Affine> in;
    in.reserve(count);
    for (int i = 0; i < count; ++i) in.push_back(Affine::numbered(i));
    std::vector<Affine> inclusive = in, exclusive = in;
    std::inclusive_scan(in.begin(), in.end(), inclusive.begin(), Compose{});
    std::exclusive_scan(in.begin(), in.end(), exclusive.begin(), Affine{5, 6}, Compose{});

    for (const Strategy strategy : strategies) {
      std::vector<Affine> got(count, {0, 0});
      kiln::detail::scanWith(strategy, nullptr, in, got, kiln::detail::Inclusive{}, Compose{});
      EXPECT_EQ(got, inclusive) << count;
      const kiln::Buffer<Affine> inPlace(in);
      kiln::detail::scanWith(strategy, nullptr, inPlace, inPlace, Affine{5, 6}, Compose{});
      EXPECT_TRUE(std::ranges::equal(inPlace.read(), exclusive)) << count;
    }
  }
}

TEST_P(Algorithms, ScansCountInTheWiderTypeAndTakeAnyContainer) {
  const std::vector<bool> flags(300, true);
  std::deque<long> counts(300), expected(300);
  std::iota(expected.begin(), expected.end(), 1);
  kiln::inclusiveScan(flags, counts);
  EXPECT_EQ(counts, expected);
}

} // namespace
