#include "on_device.hpp"

#include <Random123/boxmuller.hpp>
#include <Random123/philox.h>
#include <Random123/threefry.h>

#include <random>
#include <tuple>

namespace {

CONFORMANCE_SUITE(Random123);

TEST_P(Random123, GeneratorsGiveTheHostsBits) {
  agree(32, [](unsigned i) {
    const auto narrow = r123::Philox4x32()({{i, 1, 2, 3}}, {{0xDEADBEEF, i}});
    const auto wide = r123::Philox2x64()({{i, 7}}, {{42}});
    const auto fry = r123::Threefry4x64()({{i, 0, 0, 1}}, {{1, 2, 3, i}});
    return std::tuple(narrow[i % 4], wide[i % 2], fry[i % 4]);
  });
}

TEST_P(Random123, NormalDeviates) {
  agree(
      32,
      [](unsigned i) {
        const auto bits = r123::Philox4x32()({{i, 0, 0, 0}}, {{5, 6}});
        return r123::boxmuller(bits[0], bits[1]).x + r123::u01<float>(bits[2]);
      },
      1e-5);
}

static_assert(std::uniform_random_bit_generator<kiln::Random>);

TEST_P(Random123, KilnsRandomIsPhilox) {
  constexpr std::uint64_t seed = 0x0123456789ABCDEF;
  constexpr std::uint64_t farCounter = (std::uint64_t{1} << 32) - 1;
  constexpr int streams = 5;
  constexpr int words = 11;
  std::vector<std::uint32_t> near(streams * words), far = near;
  std::vector<float> uniform(streams);
  launch(streams, [&](int stream) {
    kiln::Random rng{seed, -stream};
    uniform[stream] = kiln::Random(rng).uniform();
    for (int i = 0; i < words; ++i) near[stream * words + i] = rng();
    rng.discard(4 * farCounter + 2 - words);
    for (int i = 0; i < words; ++i) far[stream * words + i] = rng();
  });

  const auto word = [](std::uint64_t stream, std::uint64_t index) {
    const auto half = [](std::uint64_t bits, int shift) { return std::uint32_t(bits >> shift); };
    return r123::Philox4x32()(
        {{half(index / 4, 0), half(index / 4, 32), half(stream, 0), half(stream, 32)}},
        {{half(seed, 0), half(seed, 32)}})[index % 4];
  };
  for (int stream = 0; stream < streams; ++stream) {
    EXPECT_EQ(uniform[stream], (word(-stream, 0) >> 8) / 16777216.0);
    for (int i = 0; i < words; ++i) {
      EXPECT_EQ(near[stream * words + i], word(-stream, i));
      EXPECT_EQ(far[stream * words + i], word(-stream, 4 * farCounter + 2 + i));
    }
  }
}

TEST_P(Random123, KilnsNormalIsTheSameEverywhereUpToRounding) {
  agree(
      64,
      [](int i) {
        kiln::Random rng{7, i};
        for (int skipped = 0; skipped < i % 4; ++skipped) rng.normal();
        return rng.normal();
      },
      1e-5);
}

TEST_P(Random123, KilnsNormalHasTheRightMoments) {
  constexpr int count = 20'000;
  std::vector<float> draws(count);
  launch(count / 100, [&](int stream) {
    kiln::Random rng{1, stream};
    for (int i = 0; i < 100; ++i) draws[stream * 100 + i] = rng.normal();
  });
  double sum = 0, squares = 0, fourths = 0, products = 0, last = 0;
  for (const double x : draws) {
    sum += x, squares += x * x, fourths += x * x * x * x, products += x * last, last = x;
  }
  // Each bound is about four standard errors.
  EXPECT_NEAR(sum / count, 0, 0.03);
  EXPECT_NEAR(squares / count, 1, 0.04);
  EXPECT_NEAR(fourths / count, 3, 0.28);
  EXPECT_NEAR(products / count, 0, 0.03);
}

} // namespace
