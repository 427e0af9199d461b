// Each of the kernels behind the sorts and `copyIf`, in both shapes. Every type and comparison
// costs a build, so these tests share a few.
#include "seeded.hpp"

#include <functional>

namespace {

SEEDED_SUITE(Sorting);

/// Primes, but for the first. The last has several parts, and a tile that is not full.
Ints sizes(bool isSlow) { return {0, 1, 2, 257, isSlow ? 5'801 : 70'001}; }

struct Comparison {
  enum Kind : int { ByTens, OrEqual, Always, Scrambled };
  Kind kind;

  bool operator()(float a, float b) const {
    const auto bits = std::bit_cast<unsigned>(a) * 31 + std::bit_cast<unsigned>(b);
    if (kind == Scrambled) return bits * 2654435761U >> 31 != 0;
    return kind == Always || (kind == OrEqual ? a <= b : std::floor(a / 10) < std::floor(b / 10));
  }
};

TEST_P(Sorting, NumbersKeepTheOrderOfTiesAndOfSignedZeros) {
  for (const Strategy strategy : strategies) {
    for (const int count : sizes(isSlow(strategy)))
      expectSortByKey(strategy, numbers<float>(count), std::less<>());
    expectSortByKey(strategy, numbers<float>(1009), std::greater<>());
  }
}

TEST_P(Sorting, AComparisonKeepsTheOrderOfTies) {
  for (const Strategy strategy : strategies) {
    for (const int count : sizes(isSlow(strategy))) {
      expectSortByKey(strategy, generate(count, [&] { return static_cast<float>(below(3000)); }),
                      Comparison{Comparison::ByTens});
    }
  }
}

TEST_P(Sorting, AComparisonThatIsNoOrderLeavesAPermutation) {
  for (const Strategy strategy : strategies) {
    const int count = sizes(isSlow(strategy)).back();
    const std::vector<float> given =
        generate(count, [&] { return below(5) == 0 ? NAN : static_cast<float>(below(3000)); });
    for (const auto kind :
         {Comparison::ByTens, Comparison::OrEqual, Comparison::Always, Comparison::Scrambled}) {
      std::vector<float> keys = given;
      Ints values = ramp(count);
      kiln::detail::sortByKeyWith(strategy, nullptr, keys, values, Comparison{kind});
      EXPECT_TRUE(haveSameBits(keys, permuted(given, values))) << describe(strategy, keys) << kind;
      std::ranges::sort(values);
      EXPECT_TRUE(values == ramp(count)) << describe(strategy, keys) << kind;
    }
  }
}

TEST_P(Sorting, KeysAndValuesMustMatchAndBeApart) {
  std::vector<float> depths{2.5F, -1, 2.5F, 0, -7};
  Ints ids = ramp(5), tooMany = ramp(6);
  EXPECT_EQ(messageOf<kiln::RangeError>([&] { kiln::sortByKey(depths, tooMany); }),
            "sortByKey: there are 5 keys, but 6 values");
  const std::span sameBytes(reinterpret_cast<int*>(depths.data()), depths.size());
  EXPECT_EQ(messageOf<kiln::RangeError>([&] { kiln::sortByKey(depths, sameBytes); }),
            "sortByKey: the keys overlap the values");
  kiln::sortByKey(GetParam(), depths, ids);
  EXPECT_EQ(depths, (std::vector<float>{-7, -1, 0, 2.5F, 2.5F}));
  EXPECT_EQ(ids, (Ints{4, 1, 3, 0, 2}));
}

TEST_P(Sorting, ARadixSortsCountsTakeAtMostTwoPercent) {
  using namespace kiln::detail;
  using Data = SortData<std::span<float>, std::span<int>>;
  for (const int count : {13'200, 30'000, 100'000}) {
    RadixSort<Data> job{{{}, {}, count}, count, false};
    for (const auto plan : {RadixSortInChunks<Data>::plan, RadixSortInGroups<Data>::plan}) {
      plan(job, GetParam());
      EXPECT_LE(50 * job.table.size() * sizeof(job.table[0]), count * Data::bytesInArrays);
    }
  }
}

struct IsBelow {
  int limit;
  bool operator()(int value) const { return value % 100 < limit; }
};

TEST_P(Sorting, CopyIfKeepsTheOrderAndTheRestOfTheOutput) {
  for (const Strategy strategy : strategies) {
    for (const int count : {0, 1, 257, 8192, isSlow(strategy) ? 17'011 : 300'007}) {
      const Ints in = smallInts(count, 1'000'000);
      for (const IsBelow predicate : {IsBelow{0}, IsBelow{37}, IsBelow{100}}) {
        Ints got(count + 1, -1), expected = got;
        const auto end = std::copy_if(in.begin(), in.end(), expected.begin(), predicate);
        EXPECT_EQ(kiln::detail::copyIfWith(strategy, nullptr, in, got, predicate),
                  static_cast<std::size_t>(end - expected.begin()));
        EXPECT_TRUE(got == expected) << describe(strategy, in);
      }
    }
  }
}

TEST_P(Sorting, CopyIfNeedsRoomOnlyForWhatItKeeps) {
  Ints in = ramp(10), out(3, -1);
  EXPECT_EQ(messageOf<kiln::RangeError>([&] { kiln::copyIf(in, out, IsBelow{4}); }),
            "copyIf: 4 elements do not fit an output of 3");
  EXPECT_EQ(out, Ints(3, -1));
  EXPECT_EQ(messageOf<kiln::RangeError>([&] { kiln::copyIf(in, in, IsBelow{4}); }),
            "copyIf: the output overlaps the input");
  EXPECT_EQ(kiln::copyIf(GetParam(), in, out, IsBelow{3}), 3U);
  EXPECT_EQ(out, ramp(3));
}

} // namespace
