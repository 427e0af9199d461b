// The standard library, as it is.
#include "on_device.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <chrono>
#include <functional>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <string_view>
#include <tuple>
#include <variant>

namespace {

CONFORMANCE_SUITE(StandardLibrary);

std::vector<int> scrambled(int count) {
  std::vector<int> data(count);
  for (int i = 0; i < count; ++i) data[i] = i * 7919 % 101 - 20;
  return data;
}

TEST_P(StandardLibrary, VocabularyTypes) {
  agree(8, [](int i) {
    std::variant<int, float, std::pair<char, double>> value = i;
    if (i % 3 == 1) value = static_cast<float>(i) * .5F;
    if (i % 3 == 2) value = std::pair('a', 0.25);
    const auto size = std::visit([](const auto& held) { return sizeof held; }, value);
    const auto [x, y] = std::tuple(value.index(), i > 3 ? std::optional(i) : std::nullopt);
    return size * 100 + x * 10 + y.value_or(-1) + (std::tuple(i, 2) < std::tuple(4, i) ? 1000 : 0);
  });
  agree(70, [](int i) {
    return (std::bitset<100>(0xF0F0).set(i) << 17).count() +
           std::chrono::floor<std::chrono::minutes>(std::chrono::seconds(i * 7)).count();
  });
}

TEST_P(StandardLibrary, SortingInPrivateMemory) {
  const std::vector<int> data = scrambled(100);
  agree(50, [&](int i) {
    std::array<int, 40> window{};
    std::transform(data.begin() + i, data.begin() + i + 40, window.begin(),
                   [](int x) { return x * x % 17; });
    std::array<int, 40> stable = window, partial = window;
    std::sort(window.begin(), window.begin() + std::min(i, 40));
    std::ranges::stable_sort(stable, std::greater(), [](int x) { return x / 4; });
    std::nth_element(partial.begin(), partial.begin() + 20, partial.end());
    return std::tuple(window, stable, partial[20]);
  });
}

TEST_P(StandardLibrary, SortingRowsInPlace) {
  std::vector<std::vector<int>> rows{scrambled(70), scrambled(3), {}}, expected = rows;
  for (std::vector<int>& row : expected) std::ranges::sort(row);
  launch(3, [&](int i) { std::ranges::sort(rows[i]); });
  EXPECT_EQ(rows, expected);
}

TEST_P(StandardLibrary, Algorithms) {
  std::vector<int> data = scrambled(64);
  std::ranges::sort(data);
  agree(50, [&](int i) {
    std::array<int, 12> items{};
    std::copy_n(data.rbegin() + i, 12, items.begin());
    std::rotate(items.begin(), items.begin() + i % 12, items.end());
    std::next_permutation(items.begin(), items.end());
    std::fill(std::unique(items.begin(), items.end()), items.end(), 0);
    std::partial_sum(items.begin(), items.end(), items.begin());
    const auto [low, high] = std::minmax_element(items.begin(), items.end());
    return std::tuple(items, *high - *low,
                      std::lower_bound(data.begin(), data.end(), i - 9) - data.begin(),
                      std::clamp(data[i], data[10], i), std::min({i, 7, data[i]}),
                      std::equal(data.begin(), data.begin() + i % 3, items.begin()));
  });
}

TEST_P(StandardLibrary, Ranges) {
  const std::vector<int> data = scrambled(64);
  const auto squares = data | std::views::transform([offset = 3](int x) { return x * x + offset; });
  agree(50, [&](int i) {
    int total = squares[i];
    for (const int x : data | std::views::drop(i) | std::views::take(5) |
                           std::views::filter([](int x) { return (x & 1) != 0; }))
      total += x;
    for (const int x : std::views::iota(0, i) | std::views::reverse) total = total * 3 % 1001 + x;
    return total;
  });
}

TEST_P(StandardLibrary, RandomEnginesGiveTheHostsBits) {
  agree(9, [](int i) {
    std::minstd_rand small(i + 1);
    std::mt19937 twister(i);
    std::ranlux24_base carry(i + 1);
    small.discard(3);
    return std::tuple{small(),
                      twister(),
                      carry(),
                      std::uniform_int_distribution<int>(-5, i)(twister),
                      std::uniform_int_distribution<long>(0, 1L << (7 * i))(small),
                      std::bernoulli_distribution(0.4)(twister)};
  });
}

TEST_P(StandardLibrary, RandomDistributions) {
  agree(
      9,
      [](int i) {
        std::minstd_rand engine(i + 1);
        engine.discard(3);
        return std::uniform_real_distribution<float>(1, 2)(engine);
      },
      1e-6);
  agree(
      9,
      [](int i) {
        std::mt19937_64 engine(i);
        std::minstd_rand small(i + 1);
        double total = std::normal_distribution<double>(1, 2)(engine);
        total += std::exponential_distribution<double>(3)(small);
        total += std::gamma_distribution<double>(2, 1)(engine);
        return total + std::poisson_distribution<int>(3 * i + 1)(engine);
      },
      1e-9);
}

} // namespace
