// Every integer operation at every width, on values at the edges.
#include "on_device.hpp"

#include <array>
#include <bit>
#include <limits>
#include <numeric>

namespace {

CONFORMANCE_SUITE(Integers);

__extension__ using Wide = unsigned __int128;
__extension__ using SignedWide = __int128;

template <class T>
std::vector<T> edges() {
  const Wide top = Wide{1} << (8 * sizeof(T) - 1);
  const Wide mixed = Wide{0x9E3779B97F4A7C15} << 64 | 0xD1B54A32D192ED03;
  std::vector<T> values;
  for (const Wide value : {Wide{0}, Wide{1}, Wide{7}, ~Wide{0}, ~Wide{6}, top, top - 1,
                           top >> sizeof(T) * 4, mixed, mixed >> 67})
    values.push_back(static_cast<T>(value));
  return values;
}

/// Signed overflow is undefined, so what may wrap is computed through the checking built-ins.
template <class T>
auto operations(T a, T b) {
  const int count = static_cast<int>(static_cast<unsigned>(b) % (8 * sizeof(T)));
  const bool divides = b != 0 && (b != static_cast<T>(-1) || static_cast<T>(-1) > 0);
  T sum{}, difference{}, product{};
  const int overflows = __builtin_add_overflow(a, b, &sum) +
                        2 * __builtin_sub_overflow(a, b, &difference) +
                        4 * __builtin_mul_overflow(a, b, &product);
  const auto narrow = [](auto... values) {
    return std::array<T, sizeof...(values)>{static_cast<T>(values)...};
  };
  return narrow(sum, difference, product, overflows, divides ? a / b : 0, divides ? a % b : 0,
                a & b, a | b, a ^ b, ~a, a << count, a >> count, a >> 3, a<b, a <= b, a> b, a >= b,
                a == b, std::min(a, b), static_cast<std::int8_t>(a), static_cast<std::uint16_t>(a),
                static_cast<std::int32_t>(a));
}

TEST_P(Integers, ArithmeticAtEveryWidth) {
  const auto check = []<class T>(T) {
    const std::vector<T> values = edges<T>();
    agree(100, [&](int i) { return operations(values[i % 10], values[i / 10]); });
  };
  check(std::int8_t{}), check(std::uint8_t{}), check(std::int16_t{}), check(std::uint16_t{});
  check(0), check(0U), check(0L), check(0UL), check(Wide{}), check(SignedWide{});
}

TEST_P(Integers, ConversionsToAndFromFloatingPoint) {
  const auto check = []<class T>(T) {
    const std::vector<T> values = edges<T>();
    agree(10, [&](int i) {
      const auto single = static_cast<float>(values[i]);
      const auto real = static_cast<double>(values[i]);
      return std::tuple(single, real, static_cast<T>(std::min(single, 1e38F) / 4),
                        static_cast<T>(real / 4));
    });
  };
  check(std::int8_t{}), check(std::uint16_t{}), check(0U), check(0L), check(0UL), check(Wide{}),
      check(SignedWide{});
}

TEST_P(Integers, BitFunctions) {
  const auto check = []<class T>(T) {
    const std::vector<T> values = edges<T>();
    agree(100, [&](int i) {
      const T x = values[i % 10];
      return std::array<T, 9>{static_cast<T>(std::popcount(x)),
                              static_cast<T>(std::countl_zero(x)),
                              static_cast<T>(std::countr_zero(x)),
                              static_cast<T>(std::countl_one(x)),
                              std::rotl(x, i - 50),
                              std::rotr(x, i),
                              std::bit_floor(x),
                              std::gcd(x, values[i / 10]),
                              std::midpoint(x, values[i / 10])};
    });
  };
  check(std::uint8_t{}), check(std::uint16_t{}), check(0U), check(0UL);
  const std::vector<std::uint64_t> values = edges<std::uint64_t>();
  agree(10, [&](int i) {
    const std::uint64_t x = values[i];
    return __builtin_bswap64(x) + __builtin_bswap32(x) + __builtin_bswap16(x) +
           __builtin_parityl(x) + __builtin_ffsl(static_cast<long>(x));
  });
}

TEST_P(Integers, PromotionsAndLiterals) {
  agree(4, [](int i) { return std::int64_t{400'000'000 + i} * 100; });
  agree(256, [](int i) {
    return (static_cast<std::uint8_t>(i) & 15) - 8 + static_cast<std::int16_t>(-32768 + i) / 3 +
           (static_cast<std::int8_t>(i) >> 2) + std::abs(i - 99);
  });
  agree(3, [](int i) { return i == 0 ? INT64_MIN : i == 1 ? INT64_MAX : std::int64_t{INT32_MIN}; });
  agree(9, [](int i) {
    return static_cast<std::uint64_t>(
        static_cast<Wide>(0x9E3779B97F4A7C15U + i) * 0xD1B54A32D192ED03U >> 64);
  });
  agree(9, [](int i) { return std::div(i - 4, 3).quot * 10L + std::ldiv(i - 4L, 3).rem; });
}

TEST_P(Integers, ArithmeticOnAnIdWrapsBeforeItIsWidened) {
  agree(1000, [base = 0x7FFFFF9AU, factor = 2654435761U](int i) {
    const auto id = unsigned(i);
    return std::array<std::int64_t, 4>{int(base + id), int(base + 2 * id), int(id * factor),
                                       2 * base + id};
  });
  std::vector<std::int64_t> ends(256);
  launch(kiln::Range::create(ends.size(), 128),
         [&, base = 0x7FFFFF9AU](int i) { ends[i] = int(base + unsigned(kiln::getLocalId())); });
  EXPECT_EQ(ends[128 + 102], INT32_MIN);
}

TEST_P(Integers, NeighbouringIndicesPartWhereANarrowOneWraps) {
  std::vector<int> table(1 << 16);
  std::iota(table.begin(), table.end(), 0);
  agree(300, [&](int i) {
    const int* const middle = table.data() + 32768;
    std::array<int, 5> sums{};
    for (int next = 0; next < 4; ++next) {
      sums[0] += middle[std::int8_t(i + next)];
      sums[1] += middle[std::int16_t(i + 32600 + next)];
      sums[2] += middle[(i + next) << 26 >> 26];
      sums[3] += table[std::uint8_t(i + next)];
    }
    auto counter = std::int8_t(i);
    for (int step = 0; step < i; ++step) sums[4] += middle[counter++];
    return sums;
  });
}

} // namespace
