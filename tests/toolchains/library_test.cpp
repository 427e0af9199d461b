// What each standard library writes in a way of its own, beyond the conformance tests.
#include "../conformance/on_device.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <functional>
#include <memory>
#include <numeric>
#include <random>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <valarray>

namespace {

CONFORMANCE_SUITE(Library);

/// Long enough to pass every library's limit for a simple sort.
using Row = std::array<int, 150>;
using Few = std::array<int, 24>;

template <class Array>
Array scrambled(int seed) {
  Array array{};
  for (int i = 0; auto& element : array) element = (++i * 7919 + seed * 31) % 101;
  return array;
}

/// Not trivially copied, which libc++ takes as a reason to allocate.
struct Keyed {
  Keyed(int key = 0, int place = 0) : key(key), place(place) {}
  Keyed(const Keyed&) = default;
  Keyed& operator=(const Keyed& other) {
    std::tie(key, place) = std::pair(other.key, other.place);
    return *this;
  }
  bool operator==(const Keyed&) const = default;
  int key;
  int place;
};

TEST_P(Library, SortsOfEveryLength) {
  agree(151, [](int length) {
    Row plain = scrambled<Row>(length), falling = plain, projected = plain;
    auto bytes = scrambled<std::array<unsigned char, 150>>(length);
    auto reals = scrambled<std::array<float, 150>>(length);
    std::sort(plain.begin(), plain.begin() + length);
    std::sort(falling.begin(), falling.begin() + length, std::greater());
    std::ranges::sort(projected | std::views::take(length), {}, std::negate());
    std::ranges::sort(bytes.begin(), bytes.begin() + length);
    std::sort(reals.begin(), reals.begin() + length);
    return std::tuple(plain, falling, projected, bytes, reals);
  });
}

TEST_P(Library, StableSortsOfEveryLength) {
  agree(151, [](int length) {
    Row plain = scrambled<Row>(length), tens = plain;
    std::array<Keyed, 150> keyed;
    for (int i = 0; i < 150; ++i) keyed[i] = {plain[i] / 10, i};
    std::stable_sort(plain.begin(), plain.begin() + length);
    std::stable_sort(tens.begin(), tens.begin() + length,
                     [](int left, int right) { return left / 10 < right / 10; });
    std::ranges::stable_sort(keyed.begin(), keyed.begin() + length, {}, &Keyed::key);
    return std::tuple(plain, tens, keyed);
  });
}

TEST_P(Library, HeapsAndSelection) {
  agree(20, [](int i) {
    Few heap = scrambled<Few>(i), partial = heap, nth = heap;
    std::array<int, 5> least{};
    std::ranges::partial_sort_copy(heap, least);
    std::ranges::make_heap(heap.begin(), heap.end() - 1);
    std::ranges::push_heap(heap);
    std::ranges::pop_heap(heap);
    std::sort_heap(heap.begin(), heap.end() - 1);
    std::ranges::partial_sort(partial, partial.begin() + i + 1);
    std::ranges::nth_element(nth, nth.begin() + i);
    return std::tuple(least, heap, partial[i], nth[i], std::ranges::is_sorted(heap));
  });
}

TEST_P(Library, Searches) {
  const Row row = scrambled<Row>(0);
  const std::vector<int> data(row.begin(), row.end());
  const std::vector<char> letters(row.begin(), row.end());
  agree(20, [&](int i) {
    const std::span needle(data.data() + i, 2);
    const auto [low, high] = std::ranges::minmax(data | std::views::drop(i) | std::views::take(9));
    return std::array<long, 10>{
        std::ranges::find(data, i) - data.begin(),
        std::find(letters.begin(), letters.end(), i) - letters.begin(),
        std::ranges::count(data, i),
        std::ranges::search(data, needle).begin() - data.begin(),
        std::ranges::find_end(data, needle).begin() - data.begin(),
        std::mismatch(data.begin(), data.end(), data.begin()).first - data.begin() - i,
        std::ranges::equal(needle, std::span(data).subspan(5, 2)),
        std::ranges::lexicographical_compare(needle, data),
        std::lexicographical_compare_three_way(letters.begin() + i, letters.end(), letters.begin(),
                                               letters.end()) < 0,
        high - low};
  });
}

// libc++ compares several elements at a time.
TEST_P(Library, MismatchAtEveryPlace) {
  agree(40, [](int place) {
    const auto find = [=]<class T>(T) {
      std::array<T, 39> same{}, other{};
      if (place < 39) other[place] = 1;
      return std::mismatch(same.begin(), same.end(), other.begin()).first - same.begin();
    };
    return std::array{find('a'), find(short{}), find(0), find(0L)};
  });
}

TEST_P(Library, Rearrangements) {
  agree(20, [](int i) {
    Few first = scrambled<Few>(i), second = scrambled<Few>(i + 1);
    std::array<int, 48> merged{}, common{};
    std::ranges::sort(first);
    std::ranges::sort(second);
    std::ranges::merge(first, second, merged.begin());
    std::ranges::set_intersection(first, second, common.begin());
    const auto equal = std::ranges::equal_range(merged, first[i]).size();
    std::ranges::rotate(first, first.begin() + i);
    std::ranges::reverse(second);
    std::ranges::prev_permutation(second);
    std::ranges::fill(std::ranges::remove_if(merged, [](int x) { return x % 3 == 0; }), -1);
    std::ranges::copy_backward(first | std::views::take(i), common.end());
    std::shift_right(second.begin(), second.end(), i % 2);
    Few parted = first;
    const auto odd = std::ranges::partition(parted, [](int x) { return x % 2 == 0; }).size();
    return std::tuple(first, second, merged, common, equal, odd,
                      std::ranges::is_permutation(first, parted));
  });
}

TEST_P(Library, NumbersAndBits) {
  agree(20, [](int i) {
    Few few = scrambled<Few>(i), sums{};
    std::exclusive_scan(few.begin(), few.end(), sums.begin(), i);
    std::adjacent_difference(few.begin(), few.end(), few.begin());
    const auto bits = static_cast<unsigned>(sums[9]);
    return std::tuple(few, std::transform_reduce(few.begin(), few.end(), sums.begin(), 0),
                      std::gcd(sums[7], i), std::lcm(i, 12), std::midpoint(i, few[3]),
                      std::bit_ceil(bits), std::rotl(bits, i), std::countl_zero(bits));
  });
}

TEST_P(Library, Views) {
  const std::vector<std::vector<int>> rows{{1, 2}, {}, {3, 4, 5}};
  const std::vector<std::pair<int, int>> pairs{{1, 2}, {3, 4}};
  const std::string_view words = "one two three";
  agree(6, [&](int i) {
    std::size_t total = 0;
    for (const int x :
         rows | std::views::join | std::views::drop_while([=](int x) { return x < i; }))
      total = total * 7 + x;
    for (const int x : pairs | std::views::values) total = total * 7 + x;
    for (const auto word : words.substr(i) | std::views::split(' '))
      total = total * 7 + word.size();
    return total;
  });
}

TEST_P(Library, ShufflesAndDistributions) {
  agree(9, [](int i) {
    std::mt19937 engine(i);
    Few few = scrambled<Few>(i), other = few;
    std::array<int, 4> chosen{};
    std::shuffle(few.begin(), few.end(), engine);
    std::ranges::shuffle(other, engine);
    std::ranges::sample(few, chosen.begin(), chosen.size(), engine);
    return std::tuple{few,
                      other,
                      chosen,
                      std::generate_canonical<double, 53>(engine),
                      std::geometric_distribution<int>(0.2)(engine),
                      std::binomial_distribution<int>(10 + i, 0.3)(engine)};
  });
}

TEST_P(Library, Holders) {
  const std::valarray<int> values{4, 5, 6};
  const std::initializer_list<int> listed{7, 8, 9};
  const auto shared = std::make_shared<std::vector<int>>(3, 11);
  const auto array = std::make_unique<int[]>(3); // NOLINT(*-avoid-c-arrays)
  std::vector<std::unique_ptr<int>> owned(3);
  owned[1] = std::make_unique<int>(13);
  const std::vector<int> data{1, 2, 3};
  const std::vector<std::vector<bool>> flags{{true}, std::vector<bool>(70, true), {false}};
  array[2] = 12;
  agree(3, [&, begin = data.begin(), all = std::views::all(data)](int i) {
    return std::array<long, 10>{
        values[i],         values.sum(),
        listed.begin()[i], (*shared)[i],
        array[i],          owned[i] ? *owned[i] : -1,
        begin[i],          all[i],
        flags[i].back(),   std::count(flags[i].begin(), flags[i].end(), true)};
  });
}

TEST_P(Library, Atomics) {
  std::atomic<int> count{0};
  std::atomic<float> sum{0};
  int highest = 0;
  launch(64, [&](int i) {
    ++count;
    sum += static_cast<float>(i);
    const std::atomic_ref best(highest);
    for (int seen = best.load(); seen < i && !best.compare_exchange_weak(seen, i);) {
    }
  });
  EXPECT_EQ(std::tuple(count.load(), sum.load(), highest), std::tuple(64, 2016.F, 63));
}

} // namespace
