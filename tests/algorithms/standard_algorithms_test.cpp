// Which calls `kiln::par` accepts, and every algorithm that takes it against the same call without.
#include "../conformance/affine.hpp"
#include "seeded.hpp"

#ifdef KILN_DETAIL_MANAGED
#include "../managed/managed.hpp"
#endif

#include <kiln/execution.hpp>

#include <list>
#include <ranges>

namespace {

using kiln::par;

// A call that cannot be a kernel is not viable, so that a caller can fall back.
template <class I, class... Rest>
constexpr bool canSort = requires(I i, Rest... rest) { std::sort(par, i, i, rest...); };
template <class I, class... Rest>
constexpr bool canReduce = requires(I i, Rest... rest) { std::reduce(par, i, i, rest...); };
template <class I, class... Rest>
constexpr bool canTransform = requires(I i, Rest... rest) { std::transform(par, i, i, rest...); };
template <class I, class... Rest>
constexpr bool canScan = requires(I i, Rest... rest) { std::inclusive_scan(par, i, i, rest...); };

template <class Range>
using Iterator = std::ranges::iterator_t<Range>;
using Iota = Iterator<std::ranges::iota_view<int, int>>;

static_assert(canSort<int*> && canSort<Ints::iterator, std::greater<>> &&
              canSort<std::pair<int, float>*>);
static_assert(!canSort<const int*> && !canSort<Iota> && !canSort<Ints::reverse_iterator> &&
              !canSort<std::string*> && !canSort<int**> && !canSort<volatile int*> &&
              !canSort<Iterator<std::vector<bool>>> && !canSort<int*, bool (*)(int, int)>);
static_assert(canReduce<Iota> && canReduce<Iterator<std::ranges::iota_view<long>>> &&
              canReduce<Iterator<std::ranges::iota_view<int, long>>> && canReduce<double*, int>);
static_assert(!canReduce<Iterator<std::list<int>>> && !canReduce<char*, std::string> &&
              !canReduce<int*, long double> && !canReduce<float*, long, std::plus<long>>);
static_assert(canTransform<Iota, float*, std::negate<>> &&
              canTransform<int*, Iota, int*, std::plus<>>);
static_assert(!canTransform<int*, std::back_insert_iterator<Ints>, std::negate<>> &&
              !canTransform<int*, const int*, std::negate<>> &&
              !canTransform<char*, std::string*, std::identity>);
static_assert(canScan<Iota, long*> && !canScan<int*, Iota> && !canScan<std::string*, std::string*>);

class StandardAlgorithms : public Seeded {
protected:
  static Ints sizes() { return {0, 1, 2, 257, isSlow() ? 4'001 : 100'003}; }
};
INSTANTIATE_TEST_SUITE_P(, StandardAlgorithms, testing::ValuesIn(devicesUnderTest()), nameOfDevice);

constexpr auto isThird = [](int x) { return x % 3 == 0; };
constexpr auto square = [](long long x) { return x * x; };

/// Expects `call(out, par)` to give the same iterator and leave the same elements as `call(out)`.
template <class T, class Call>
void expectSameOutput(std::vector<T> got, Call call,
                      std::source_location caller = std::source_location::current()) {
  std::vector<T> expected = got;
  EXPECT_EQ(call(got.begin(), par) - got.begin(), call(expected.begin()) - expected.begin())
      << "line " << caller.line();
  EXPECT_TRUE(got == expected) << "line " << caller.line() << ", " << got.size() << " elements";
}

TEST_P(StandardAlgorithms, Elementwise) {
  for (const int count : sizes()) {
    const Ints in = smallInts(count, 1000), blank(count + 2, -1);
    const auto first = in.begin(), last = in.end();
    expectSameOutput(in, [&](auto out, auto... policy) {
      return std::for_each_n(policy..., out, count / 2, [](int& x) { x += 7; });
    });
    expectSameOutput(blank, [&](auto out, auto... policy) {
      std::fill(policy..., out + 1, out + 1 + count, 2.5);
      return out;
    });
    expectSameOutput(blank, [&](auto out, auto... policy) {
      return std::copy(policy..., first, last, out + 1);
    });
    expectSameOutput(blank, [&](auto out, auto... policy) {
      return std::fill_n(policy..., std::copy_n(policy..., first, count / 2, out), count / 2 - 1,
                         2.5);
    });
    expectSameOutput(std::vector<double>(count + 1), [&](auto out, auto... policy) {
      return std::transform(policy..., std::views::iota(5L).begin(),
                            std::views::iota(5L).begin() + count, first, out, std::minus<>());
    });
    expectSameOutput(in, [&](auto out, auto... policy) {
      return std::transform(policy..., first, last, out, out, std::multiplies<>());
    });
  }
  int untouched = 1;
  EXPECT_EQ(std::for_each_n(par, &untouched, -1, [](int& x) { x = 0; }), &untouched);
}

TEST_P(StandardAlgorithms, AFunctionSeesEachElementWhereItLies) {
  const Ints in = smallInts(1009, 1000);
  expectSameOutput(Ints(1009), [&](auto out, auto... policy) {
    return std::transform(
        policy..., in.begin() + 1, in.end() - 1, out,
        [base = in.data()](const int& x) { return (&x)[1] - (&x)[-1] + int(&x - base); });
  });
}

TEST_P(StandardAlgorithms, AFunctionMayReadBeyondTheEndsOfItsRange) {
  const Ints in{100, 1, 2, 3, 200};
  const auto around = [](const int& x) { return (&x)[-1] + (&x)[1]; };
  const auto isBesideLarge = [around](const int& x) { return around(x) > 100; };
  expectSameOutput(Ints(3), [&](auto out, auto... policy) {
    return std::transform_inclusive_scan(policy..., in.begin() + 1, in.end() - 1, out,
                                         std::plus<>(), around);
  });
  expectSameOutput(Ints(3), [&](auto out, auto... policy) {
    return std::copy_if(policy..., in.begin() + 1, in.end() - 1, out, isBesideLarge);
  });
}

TEST_P(StandardAlgorithms, AResultMayReferToAConvertedArgument) {
  const Ints in{1, 5, 3};
  const auto greater = [](const long& a, const long& b) -> const long& { return std::max(a, b); };
  EXPECT_EQ(std::reduce(par, in.begin(), in.end(), 0, greater), 5);
  expectSameOutput(Ints(3), [&](auto out, auto... policy) {
    return std::transform(policy..., in.begin(), in.end(), in.begin(), out, greater);
  });
}

TEST_P(StandardAlgorithms, ASumOfMixedSignsKeepsBoth) {
  const std::vector<unsigned> in{3, 3};
  const auto greater = [](long a, long b) { return int(std::max(a, b)); };
  EXPECT_EQ(std::reduce(par, in.begin(), in.end(), -1, greater), 3);
}

TEST_P(StandardAlgorithms, ASearchMayHaveMoreElementsThanARangeCanCount) {
  if (isSlow()) GTEST_SKIP() << "its first stretch is a million elements";
  const auto all = std::views::iota(std::size_t{0}, SIZE_MAX);
  EXPECT_EQ(*std::find_if(par, all.begin(), all.end(), [](std::size_t x) { return x * x > 1000; }),
            32U);
}

TEST_P(StandardAlgorithms, SumsAndCounts) {
  for (const int count : sizes()) {
    const Ints in = smallInts(count, 1000);
    const auto first = in.begin(), last = in.end();
    EXPECT_EQ(std::reduce(par, first, last), std::reduce(first, last));
    EXPECT_EQ(std::transform_reduce(par, first, last, 3LL, std::plus<>(), square),
              std::transform_reduce(first, last, 3LL, std::plus<>(), square));
    EXPECT_EQ(std::transform_reduce(par, first, last, first, 0.5),
              std::inner_product(first, last, first, 0.5));
    EXPECT_EQ(std::count_if(par, first, last, isThird), std::count_if(first, last, isThird));
    EXPECT_EQ(std::count(par, first, last, 7.0), std::count(first, last, 7.0));
    const auto indices = std::views::iota(0, count);
    EXPECT_EQ(std::transform_reduce(par, indices.begin(), indices.end(), 0, std::bit_xor<>(),
                                    [values = in.data()](int i) { return values[i]; }),
              std::reduce(first, last, 0, std::bit_xor<>()));
  }
}

TEST_P(StandardAlgorithms, ElementsAreNotNarrowedBeforeTheyAreCombined) {
  const std::vector<double> factors{2.5, 0.5};
  EXPECT_EQ(std::reduce(par, factors.begin(), factors.end(), 10, std::multiplies<>()), 12);
  const Ints signs{-1, -2, 0};
  const auto isEitherPositive = [](int a, int b) { return a > 0 || b > 0; };
  EXPECT_FALSE(std::reduce(par, signs.begin(), signs.end(), false, isEitherPositive));
}

TEST_P(StandardAlgorithms, Searches) {
  for (const int count : sizes()) {
    const Ints in = smallInts(count, 1000);
    const auto first = in.begin(), last = in.end();
    for (const int limit : {0, 2, 1000}) {
      const auto isLow = [limit](int x) { return x < limit; };
      EXPECT_EQ(std::find_if(par, first, last, isLow), std::find_if(first, last, isLow));
      EXPECT_EQ(std::any_of(par, first, last, isLow), std::any_of(first, last, isLow));
      EXPECT_EQ(std::none_of(par, first, last, isLow), std::none_of(first, last, isLow));
      EXPECT_EQ(std::all_of(par, first, last, isLow), std::all_of(first, last, isLow));
    }
    std::vector<long> other(first, last);
    EXPECT_TRUE(std::equal(par, first, last, other.begin()));
    EXPECT_TRUE(std::equal(par, first, last, other.begin(), other.end()));
    if (count == 0) continue;
    EXPECT_FALSE(std::equal(par, first, last, other.begin(), other.end() - 1));
    ++other.back();
    EXPECT_FALSE(std::equal(par, first, last, other.begin()));
  }
}

TEST_P(StandardAlgorithms, ASearchGoesOnPastItsFirstStretch) {
  if (isSlow()) GTEST_SKIP() << "it would take minutes";
  const auto all = std::views::iota(-5, 3'000'000);
  for (const int wanted : {(1 << 20) - 6, (1 << 20) - 5, 2'999'999}) {
    EXPECT_EQ(*std::find_if(par, all.begin(), all.end(), [=](int x) { return x >= wanted; }),
              wanted);
  }
}

TEST_P(StandardAlgorithms, ExtremesAreTheFirstOrLastOfTheirTies) {
  const auto byTens = [](int a, int b) { return a / 10 < b / 10; };
  for (const int count : sizes()) {
    const Ints in = smallInts(count, 100);
    const auto first = in.begin(), last = in.end();
    EXPECT_EQ(std::min_element(par, first, last), std::min_element(first, last));
    EXPECT_EQ(std::max_element(par, first, last, byTens), std::max_element(first, last, byTens));
    EXPECT_EQ(std::minmax_element(par, first, last), std::minmax_element(first, last));
  }
}

TEST_P(StandardAlgorithms, ScansKeepTheOrderOfTheirOperands) {
  const auto numbered = [](int i) { return Affine::numbered(i); };
  const Affine init{5, 6};
  for (const int count : sizes()) {
    const Ints in = smallInts(count, 1000);
    const auto first = in.begin(), last = in.end();
    const std::vector<Affine> blank(count + 1, init);
    expectSameOutput(blank, [&](auto out, auto... policy) {
      return std::transform_inclusive_scan(policy..., first, last, out, Compose{}, numbered);
    });
    expectSameOutput(blank, [&](auto out, auto... policy) {
      return std::transform_inclusive_scan(policy..., first, last, out, Compose{}, numbered, init);
    });
    const auto indices = std::views::iota(0, count);
    expectSameOutput(blank, [&](auto out, auto... policy) {
      return std::transform_exclusive_scan(
          policy..., indices.begin(), indices.end(), out, init, Compose{},
          [values = in.data()](int i) { return Affine::numbered(values[i]); });
    });
  }
}

TEST_P(StandardAlgorithms, ScansWorkInPlaceAndInTheStandardsTypes) {
  for (const int count : sizes()) {
    expectSameOutput(smallInts(count, 1000), [&](auto out, auto... policy) {
      return std::exclusive_scan(policy..., out, out + count, out, 10);
    });
    // With no initial value the sums are bytes too, whatever the output.
    const std::vector<std::uint8_t> bytes = numbers<std::uint8_t>(count);
    expectSameOutput(Ints(count), [&](auto out, auto... policy) {
      return std::inclusive_scan(policy..., bytes.begin(), bytes.end(), out);
    });
  }
}

TEST_P(StandardAlgorithms, Filters) {
  const auto haveSameTens = [](int a, int b) { return a / 10 == b / 10; };
  for (const int count : sizes()) {
    const Ints in = smallInts(count, 30);
    expectSameOutput(std::vector<long>(count + 1, -1), [&](auto out, auto... policy) {
      return std::copy_if(policy..., in.begin(), in.end(), out, isThird);
    });
    const auto indices = std::views::iota(0, count);
    expectSameOutput(Ints(count), [&](auto out, auto... policy) {
      return std::copy_if(policy..., indices.begin(), indices.end(), out,
                          [values = in.data()](int i) { return values[i] < 5; });
    });
    // What follows the new end is unspecified.
    const auto clearFrom = [&](auto end, auto out) {
      std::fill(end, out + count, 0);
      return end;
    };
    expectSameOutput(in, [&](auto out, auto... policy) {
      return clearFrom(std::remove_if(policy..., out, out + count, isThird), out);
    });
    expectSameOutput(in, [&](auto out, auto... policy) {
      return clearFrom(std::unique(policy..., out, out + count, haveSameTens), out);
    });
  }
}

TEST_P(StandardAlgorithms, SortsTouchOnlyTheirRange) {
  struct Runner {
    int age, number;
    bool operator==(const Runner&) const = default;
  };
  const auto isYounger = [](const Runner& a, const Runner& b) { return a.age < b.age; };
  for (const int count : sizes()) {
    expectSameOutput(smallInts(count + 2, 1000), [&](auto out, auto... policy) {
      std::sort(policy..., out + 1, out + 1 + count, std::greater<>());
      return out;
    });
    std::vector<Runner> got = generate(count, [&] { return Runner{below(60), below(1000)}; });
    const std::vector<Runner> expected = permuted(got, stableOrder(got, isYounger));
    std::stable_sort(par, got.data(), got.data() + count, isYounger);
    EXPECT_TRUE(got == expected) << count;
  }
}

TEST_P(StandardAlgorithms, ElementwiseCallsTakeIotasAndWorkInPlace) {
  const int count = sizes().back();
  Ints values(count);
  const auto indices = std::views::iota(-3, count - 3);
  std::for_each(par, indices.begin(), indices.end(),
                [out = values.data()](int i) { out[i + 3] = i + 3; });
  EXPECT_EQ(values, ramp(count));
  EXPECT_EQ(std::transform(par, values.begin() + 1, values.end(), values.begin() + 1,
                           [factor = 3](int x) { return x * factor; }),
            values.end());
  EXPECT_TRUE(std::ranges::equal(values, ramp(count), {}, {}, [](int x) { return 3 * x; }));
}

TEST_P(StandardAlgorithms, SumsHaveTheTypeOfTheInitialValue) {
  const int count = sizes().back();
  const Ints values = smallInts(count, 2'000'000'000);
  EXPECT_EQ(std::reduce(par, values.begin(), values.end(), 5LL),
            std::accumulate(values.begin(), values.end(), 5LL));
  std::vector<long> got(count), expected(count);
  EXPECT_EQ(std::inclusive_scan(par, values.begin(), values.end(), got.begin(), std::plus<>(), 7L),
            got.end());
  std::inclusive_scan(values.begin(), values.end(), expected.begin(), std::plus<>(), 7L);
  EXPECT_EQ(got, expected);
}

TEST_P(StandardAlgorithms, SortAndUniqueLeaveEachValueOnce) {
  const int count = sizes().back();
  Ints got = smallInts(count, 5000), expected = got;
  std::sort(par, got.begin(), got.end());
  got.erase(std::unique(par, got.begin(), got.end()), got.end());
  std::sort(expected.begin(), expected.end());
  expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
  EXPECT_EQ(got, expected);
}

#ifdef KILN_DETAIL_MANAGED
TEST_P(StandardAlgorithms, TheManagedHeapsArraysStayOnTheDevice) {
  constexpr int count = 100'003;
  Ints in = smallInts(count, 30);
  const auto thirds = std::count_if(in.begin(), in.end(), isThird);
  std::vector<long> out(count);
  std::sort(par, in.begin(), in.end(), std::greater<>());
  EXPECT_EQ(std::count_if(par, in.begin(), in.end(), isThird), thirds);
  EXPECT_EQ(std::min_element(par, in.begin(), in.end()),
            in.end() - std::count(par, in.begin(), in.end(), 0.0));
  EXPECT_EQ(std::copy_if(par, in.begin(), in.end(), out.begin(), isThird) - out.begin(), thirds);
  for (const int index : {0, count / 2, count - 1}) EXPECT_TRUE(kiln::test::isAbsent(&in[index]));
  EXPECT_TRUE(kiln::test::isAbsent(out.data()));
  EXPECT_EQ(out.front(), 27);
}
#endif

} // namespace
