// Kernels with random strides, guards and clamps, on arrays that lie between unmapped pages. Each
// must agree with a plain loop, while another thread updates the elements that it does not touch.
//
// KILN_TEST_SEED changes the cases.
#include "fenced_array.hpp"

#include <kiln/kiln.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <thread>

namespace {

constexpr int caseCount = 24;

enum class Bounds : std::uint8_t { Tight, Wide };

struct Affine {
  int perX, perY, constant;

  [[nodiscard]] int operator()(int x, int y) const { return perX * x + perY * y + constant; }
};

struct Case {
  int firstX, width, height;
  Affine from;
  Affine to; ///< No two items have the same.
  int low, high, period;
};

Case randomCase(std::mt19937& random) {
  const auto between = [&](int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  const auto stride = [&](int most) {
    return (between(0, 3) == 0 ? -1 : 1) * (between(0, 1) == 0 ? 1 : between(1, most));
  };
  const int width = between(1, 70);
  const int perX = stride(3);
  const int perY = (width * std::abs(perX) + between(0, 1) * between(0, 2500)) * stride(1);
  const int low = between(-10, 30);
  return {between(0, 1) * between(-9, 9),
          width,
          between(1, 9),
          {stride(90), stride(3000), between(-5000, 5000)},
          {perX, perY, between(-5000, 5000)},
          low,
          low + between(0, 60),
          between(1, 9)};
}

/// Keeps adding 1 to each element that is not the kernel's, and counts how often.
void disturb(const std::stop_token& stop, const FencedArray& array, const Touched& touched,
             unsigned& rounds) {
  for (; !stop.stop_requested(); ++rounds) {
    for (const std::int64_t index : array.present())
      if (!touched.contains(index)) ++array.origin()[index];
    std::this_thread::yield();
  }
}

template <class Body>
void checkCase(const Body& body, const Case& given, bool startsPage, Bounds bounds) {
  Touched read;
  Touched written;
  for (int y = 0; y < given.height; ++y)
    for (int x = given.firstX; x < given.firstX + given.width; ++x)
      body(given, Recorder{&read}, Recorder{&written}, x, y);

  const FencedArray in(read, startsPage, PROT_READ);
  const FencedArray out(written, !startsPage, PROT_READ | PROT_WRITE);
  unsigned rounds = 0;
  {
    const std::jthread neighbour(disturb, std::cref(out), std::cref(written), std::ref(rounds));
    auto kernel =
        kiln::makeKernel([body, given, from = static_cast<const unsigned*>(in.origin()),
                          to = out.origin()](int x, int y) { body(given, from, to, x, y); });
    kernel.setDevice(kiln::Device::best())
        .execute(kiln::Range::create2D(given.width, given.height).withOffset(given.firstX, 0));
    // Wide bounds may overlap, and then the host compiler's code runs.
    if (!kernel.getProfile().device.isOpenCL() && bounds == Bounds::Tight) {
      ASSERT_NE(kernel.getProfile().instructionSet, "");
    }
  }
  for (const std::int64_t index : out.present())
    ASSERT_EQ(out.origin()[index],
              written.contains(index) ? written[index] : firstValueAt(index) + rounds)
        << "at " << index;
}

template <class Body>
void check(Bounds bounds, const Body& body) {
  const char* seed = std::getenv("KILN_TEST_SEED");
  std::mt19937 random(seed != nullptr ? std::stoul(seed) : 0);
  for (int number = 0; number < caseCount && !testing::Test::HasFailure(); ++number) {
    SCOPED_TRACE(number);
    Case given = randomCase(random);
    checkCase(body, given, number % 2 == 0, bounds);
    // Such a launch shifts the last one's bounds.
    given.from.constant += number;
    given.to.constant -= 3 * number;
    checkCase(body, given, number % 2 == 0, bounds);
  }
}

TEST(Fenced, Affine) {
  check(Bounds::Tight, [](const Case& c, auto in, auto out, int x, int y) {
    out[c.to(x, y)] = in[c.from(x, y)] + in[c.from(y, x)];
  });
}

TEST(Fenced, Guarded) {
  check(Bounds::Tight, [](const Case& c, auto in, auto out, int x, int y) {
    if (x < c.low || x + y >= c.high || x % c.period == 2) return;
    out[c.to(x, y)] += y > 0 ? in[c.from(x, y - 1)] : in[c.from(x + 1, y)];
  });
}

TEST(Fenced, Clamped) {
  check(Bounds::Tight, [](const Case& c, auto in, auto out, int x, int y) {
    out[c.to(x, y)] = in[c.from(std::clamp(x - 1, c.low, c.high), std::max(y - 1, 0))] ^
                      in[c.from(std::abs(x - c.low) % c.period, y / 2)];
  });
}

TEST(Fenced, Loops) {
  check(Bounds::Tight, [](const Case& c, auto in, auto out, int x, int y) {
    unsigned sum = 0;
    for (int k = c.low; k <= x; ++k) sum += in[c.from(k, y)];
    for (int k = c.high; k > y; k -= c.period) sum += in[c.from(x, 0) + k];
    out[c.to(x, y)] = sum;
  });
}

// The bounds are those of all the items, so they are wider than the memory.
TEST(Fenced, GuardedByData) {
  check(Bounds::Wide, [](const Case& c, auto in, auto out, int x, int y) {
    for (int k = 0; k < c.period; ++k) {
      if (in[c.from(x, y) + 2000 * k] % 4 != 0) return;
    }
    out[c.to(x, y)] = in[c.from(x, y) - 7000];
  });
}

} // namespace
