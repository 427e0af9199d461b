// The sorts and `copyIf` for every width of key, elements of many sizes, and each kind of
// container.
#include "../conformance/affine.hpp"
#include "seeded.hpp"

#include <Eigen/Core>

#include <deque>
#include <functional>
#include <ranges>

namespace {

class ElementTypes : public Seeded {
protected:
  static Ints sizes(Strategy strategy) {
    if (isSlow(strategy)) return {0, 3, 3'847};
    return {0, 1, 3, 1'792, 3'839, 3'840, 3'841, 7'681, 250'007};
  }

  template <class... T>
  void expectNumbersSorted() {
    for (const Strategy strategy : strategies) {
      for (const int count : sizes(strategy)) {
        (expectSort(strategy, numbers<T>(count), std::less<T>()), ...);
        if (!isSlow(strategy)) (expectSort(strategy, numbers<T>(count), std::greater<>()), ...);
      }
    }
  }

  /// Only the first word is compared.
  template <std::size_t Words>
  void expectRecordsSorted() {
    using Record = std::array<int, Words>;
    const auto make = [&] {
      Record record;
      for (int& word : record) word = below(500);
      return record;
    };
    for (const Strategy strategy : strategies) {
      for (const int count : sizes(strategy)) {
        expectSort(strategy, generate(count, make),
                   [](const Record& a, const Record& b) { return a[0] < b[0]; });
      }
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, ElementTypes, testing::ValuesIn(devicesUnderTest()), nameOfDevice);

TEST_P(ElementTypes, NarrowIntegers) {
  expectNumbersSorted<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t>();
}

TEST_P(ElementTypes, WideIntegers) {
  expectNumbersSorted<std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>();
}

TEST_P(ElementTypes, FloatingPoint) { expectNumbersSorted<float, double>(); }

TEST_P(ElementTypes, NansGoToTheEndsByTheirSigns) {
  for (const Strategy strategy : strategies) {
    std::vector<float> keys{2, NAN, -INFINITY, -NAN, INFINITY, 1};
    kiln::detail::sortWith(strategy, nullptr, keys, std::less<>());
    EXPECT_TRUE(haveSameBits(keys, {-NAN, -INFINITY, 1, 2, INFINITY, NAN}));
  }
}

// The last is too large for a tile, and runs in chunks under either strategy.
TEST_P(ElementTypes, RecordsOfEachSize) {
  expectRecordsSorted<1>();
  expectRecordsSorted<3>();
  expectRecordsSorted<8>();
  expectRecordsSorted<25>();
  expectRecordsSorted<40>();
}

TEST_P(ElementTypes, WideKeysWithValues) {
  for (const Strategy strategy : strategies) {
    // The last has two parts.
    for (const int count : {5, isSlow(strategy) ? 18'013 : 250'007})
      expectSortByKey(strategy, numbers<double>(count), std::greater<>());
  }
}

// With enough compute units, a radix sort's totals need several rounds to scan, and each group of a
// merge sort takes several tiles.
TEST_P(ElementTypes, MoreGroupsThanAGroupHasItems) {
  if (isSlow(Strategy::Groups)) GTEST_SKIP() << "it would take minutes";
  constexpr int count = 4'000'037;
  std::vector<float> keys(count);
  for (int i = 0; i < count; ++i) keys[i] = static_cast<float>(std::int64_t{i} * 7919 % count);
  const std::vector<float> given = keys;
  Ints values = ramp(count);
  kiln::detail::sortByKeyWith(Strategy::Groups, nullptr, keys, values, std::less<>());
  EXPECT_TRUE(std::ranges::equal(keys, ramp(count)) && permuted(given, values) == keys);
}

TEST_P(ElementTypes, ElementsNeedNoDefaultConstructorOrTrivialAssignment) {
  using Pair = std::pair<short, short>;
  for (const Strategy strategy : strategies) {
    std::vector<Pair> keys = generate(3'001, [&] { return Pair(below(9), below(9)); });
    std::vector<Affine> values = generate(3'001, [&] { return Affine::numbered(below(1000)); });
    const Ints order = stableOrder(keys, std::less<>());
    const std::vector<Affine> expected = permuted(values, order);
    kiln::detail::sortByKeyWith(strategy, nullptr, keys, values, std::less<>());
    EXPECT_TRUE(std::ranges::is_sorted(keys) && values == expected);

    const auto isOdd = [](const Affine& each) { return each.shift % 2 == 1; };
    std::vector<Affine> odd = values;
    const std::size_t kept = kiln::detail::copyIfWith(strategy, nullptr, values, odd, isOdd);
    EXPECT_TRUE(std::ranges::equal(std::span(odd).first(kept), values | std::views::filter(isOdd)));
  }
}

TEST_P(ElementTypes, BuffersAndContainersThatAreNotContiguous) {
  const Ints given = smallInts(1009, 100);
  const Ints expected = permuted(given, stableOrder(given, std::greater<>()));
  const kiln::Buffer<int> resident(given);
  kiln::sort(GetParam(), resident, std::greater<>());
  EXPECT_TRUE(std::ranges::equal(resident.read(), expected));
  std::deque<int> queue(given.begin(), given.end());
  kiln::sort(queue, std::ranges::greater());
  EXPECT_TRUE(std::ranges::equal(queue, expected));
  std::vector<bool> flags{true, false, true, false, false};
  kiln::sort(flags);
  EXPECT_EQ(flags, (std::vector<bool>{false, false, false, true, true}));

  const auto isEven = [](int x) { return x % 2 == 0; };
  const kiln::Buffer<int> even(given.size());
  const std::size_t kept = kiln::copyIf(queue, even, isEven);
  EXPECT_TRUE(std::ranges::equal(even.read(0, kept), expected | std::views::filter(isEven)));
  EXPECT_EQ(kiln::copyIf(resident, queue, isEven), kept);
  EXPECT_TRUE(std::equal(queue.begin(), queue.begin() + kept, even.read().begin()));
  EXPECT_TRUE(std::equal(queue.begin() + kept, queue.end(), expected.begin() + kept));
  EXPECT_THROW(kiln::copyIf(resident, resident, isEven), kiln::RangeError);
}

TEST_P(ElementTypes, ARowOfAMatrixHasDataAndAStride) {
  Eigen::Matrix<int, 2, 3> matrix{{9, 8, 7}, {3, 2, 1}};
  kiln::sort(matrix.row(0));
  EXPECT_EQ(matrix, (Eigen::Matrix<int, 2, 3>{{7, 8, 9}, {3, 2, 1}}));
}

TEST_P(ElementTypes, AComparisonMayReadOtherDataAndFail) {
  const Ints weights = smallInts(2'003, 50);
  const auto isLighter = [&](int a, int b) { return weights.at(a) < weights.at(b); };
  for (const Strategy strategy : strategies) {
    expectSort(strategy, ramp(2'003), isLighter);
    Ints tooMany = ramp(2'004);
    EXPECT_THROW(kiln::detail::sortWith(strategy, nullptr, tooMany, isLighter), kiln::KernelError);
  }
}

} // namespace
