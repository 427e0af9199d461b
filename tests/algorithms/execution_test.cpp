// Which calls `kiln::par` accepts, and one call for each way in which they become kernels.
#include <kiln/execution.hpp>

#include "seeded.hpp"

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

SEEDED_SUITE(Execution);

constexpr int count = 10'007;

TEST_P(Execution, ElementwiseCallsTakeIotasAndWorkInPlace) {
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

TEST_P(Execution, SumsHaveTheTypeOfTheInitialValue) {
  const Ints values = smallInts(count, 2'000'000'000);
  EXPECT_EQ(std::reduce(par, values.begin(), values.end(), 5LL),
            std::accumulate(values.begin(), values.end(), 5LL));
  std::vector<long> got(count), expected(count);
  EXPECT_EQ(std::inclusive_scan(par, values.begin(), values.end(), got.begin(), std::plus<>(), 7L),
            got.end());
  std::inclusive_scan(values.begin(), values.end(), expected.begin(), std::plus<>(), 7L);
  EXPECT_EQ(got, expected);
}

TEST_P(Execution, SortAndUniqueLeaveEachValueOnce) {
  Ints got = smallInts(count, 5000), expected = got;
  std::sort(par, got.begin(), got.end());
  got.erase(std::unique(par, got.begin(), got.end()), got.end());
  std::sort(expected.begin(), expected.end());
  expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
  EXPECT_EQ(got, expected);
}

} // namespace
