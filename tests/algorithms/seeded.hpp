// Seeded data, and the standard library's serial algorithms as the answers.
#pragma once

#include "../conformance/on_device.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <random>

using Ints = std::vector<int>;
using kiln::detail::Strategy;

inline constexpr std::array strategies{Strategy::Chunks, Strategy::Groups};

/// Zeros keep their signs, and NaNs their payloads.
template <class T>
bool haveSameBits(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

inline Ints ramp(int count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <class T>
std::vector<T> permuted(const std::vector<T>& values, const Ints& order) {
  std::vector<T> result;
  result.reserve(order.size());
  for (const int index : order) result.push_back(values.at(index));
  return result;
}

template <class T, class Less>
Ints stableOrder(const std::vector<T>& keys, Less less) {
  Ints order = ramp(static_cast<int>(keys.size()));
  std::ranges::sort(order, [&](int a, int b) {
    return less(keys[a], keys[b]) || (!less(keys[b], keys[a]) && a < b);
  });
  return order;
}

class Seeded : public OnDevice {
protected:
  // A device that was named is never left.
  void SetUp() override { kiln::setDefaultDevice(GetParam()); }
  void TearDown() override { kiln::resetDefaultDevice(); }

  /// Oclgrind interprets each instruction, and on the host a barrier switches 256 fibers.
  static bool isSlow(Strategy strategy = Strategy::Chunks) {
    return GetParam().getName().starts_with("Oclgrind") ||
           (strategy == Strategy::Groups && !GetParam().isOpenCL());
  }

  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

  template <class Make>
  static auto generate(int count, Make make) {
    std::vector<decltype(make())> values;
    values.reserve(count);
    for (int i = 0; i < count; ++i) values.push_back(make());
    return values;
  }

  Ints smallInts(int count, int limit) {
    return generate(count, [&] { return below(limit); });
  }

  /// Any bits but a NaN's, with many ties among the extremes and the zeros.
  template <class T>
  std::vector<T> numbers(int count) {
    using Limits = std::numeric_limits<T>;
    const std::array<T, 7> special{
        Limits::lowest(),     Limits::max(), Limits::infinity(), T(-Limits::infinity()), T(-T{0}),
        Limits::denorm_min(), T{0}};
    return generate(count, [&] {
      const std::uint64_t bits = random_();
      T value;
      std::memcpy(&value, &bits, sizeof value);
      return below(4) == 0 || std::isnan(value) ? special.at(below(special.size())) : value;
    });
  }

  template <class T, class Less>
  static void expectSort(Strategy strategy, std::vector<T> keys, Less less) {
    const std::vector<T> expected = permuted(keys, stableOrder(keys, less));
    kiln::detail::sortWith(strategy, nullptr, keys, less);
    EXPECT_TRUE(haveSameBits(keys, expected)) << describe(strategy, keys);
  }

  template <class T, class Less>
  static void expectSortByKey(Strategy strategy, std::vector<T> keys, Less less) {
    const Ints order = stableOrder(keys, less);
    const std::vector<T> expected = permuted(keys, order);
    Ints values = ramp(static_cast<int>(keys.size()));
    kiln::detail::sortByKeyWith(strategy, nullptr, keys, values, less);
    EXPECT_TRUE(haveSameBits(keys, expected) && values == order) << describe(strategy, keys);
  }

  template <class T>
  static std::string describe(Strategy strategy, const std::vector<T>& values) {
    return std::to_string(values.size()) + " elements of " + std::to_string(sizeof(T)) +
           " bytes, in " + (strategy == Strategy::Groups ? "groups" : "chunks");
  }

private:
  static unsigned long seed() {
    const char* given = std::getenv("KILN_TEST_SEED");
    return given != nullptr ? std::stoul(given) : 1;
  }

  std::mt19937_64 random_{seed()};
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class
#define SEEDED_SUITE(Name)                                                                         \
  class Name : public Seeded {};                                                                   \
  INSTANTIATE_TEST_SUITE_P(, Name, testing::ValuesIn(devicesUnderTest()), nameOfDevice)
// NOLINTEND(bugprone-macro-parentheses)
