// monte_carlo [STREAMS]: estimates pi by throwing darts, with a stream of random numbers for each
// item.
#include "sample.hpp"

#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>

int main(int argc, char** argv) try {
  const int streams = argc > 1 ? sample::parseSize(argv[1], 1 << 30) : 1 << 18;
  constexpr int dartsEach = 256;
  constexpr std::uint64_t seed = 2024;

  sample::Stopwatch stopwatch;
  const std::int64_t hits = kiln::reduce(streams, std::int64_t{0}, std::plus<>(), [](int stream) {
    kiln::Random rng{seed, stream};
    int inside = 0;
    for (int dart = 0; dart < dartsEach; ++dart) {
      const kiln::float2 point{rng.uniform(), rng.uniform()};
      inside += dot(point, point) < 1;
    }
    return inside;
  });
  stopwatch.stop();

  constexpr double pi = std::numbers::pi;
  const double darts = double(streams) * dartsEach;
  const double estimate = 4 * double(hits) / darts;
  const double standardError = std::sqrt(pi * (4 - pi) / darts);
  stopwatch.report("Monte Carlo", std::abs(estimate - pi) < 5 * standardError);
  std::printf("  pi is %.6f, give or take %.6f\n", estimate, standardError);
} catch (const std::exception& error) {
  return sample::fail(error);
}
