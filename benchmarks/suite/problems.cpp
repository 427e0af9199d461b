// Each kernel's inputs and answer. No answer calls a body.
#include "answer.hpp"
#include "bodies.hpp"
#include "common/tiled_multiply.hpp"
#include "extra_bodies.hpp"
#include "values.hpp"

#include <array>
#include <numbers>
#include <numeric>
#include <utility>

namespace kiln::bench {
namespace {

/// For a few operations on `float`s, and for sums of thousands.
constexpr double shortSum = 1e-5, longSum = 5e-5;
/// For answers that take thousands of operations each, and for those that take tens.
constexpr std::size_t fewSamples = 1 << 13, manySamples = 1 << 19;

std::size_t squared(int n) { return std::size_t(n) * n; }

/// Elements of an array, `step` apart.
template <class T>
struct Line {
  const T* first;
  std::size_t step = 1;
};

template <class T>
double dot(Line<T> a, Line<T> b, int count) {
  double total = 0;
  for (int k = 0; k < count; ++k) total += double(a.first[k * a.step]) * b.first[k * b.step];
  return total;
}

ExpectedAt productOf(const Values<float>& a, const Values<float>& b, int n, double scale = 1) {
  return [=](std::size_t i) {
    return scale * dot<float>({&a[i / n * n]}, {&b[i % n], std::size_t(n)}, n);
  };
}

enum class Edges { Clamped, Zero };

Problem convolutionProblem(int n, int radius, Edges edges) {
  const int side = 2 * radius + 1;
  const Values in = randomValues(squared(n), 1), weights = randomValues(squared(side), 2);
  const auto expectedAt = [=](std::size_t i) {
    double total = 0;
    for (int tap = 0; tap < side * side; ++tap) {
      const int x = int(i % n) + tap % side - radius, y = int(i / n) + tap / side - radius;
      const int column = std::clamp(x, 0, n - 1), row = std::clamp(y, 0, n - 1);
      if (edges == Edges::Zero && (column != x || row != y)) continue;
      total += double(weights[tap]) * in[row * n + column];
    }
    return total;
  };
  return {{n, n},
          {in, weights},
          {expect<float>(squared(n), {.tolerance = shortSum, .samples = manySamples}, expectedAt)}};
}

/// A weighted sum of each cell of a square or cube and its neighbours. The boundary is copied.
Problem stencilProblem(int n, int dims, double ownWeight, double neighbourWeight) {
  const std::size_t count = dims == 2 ? squared(n) : squared(n) * n;
  const Values in = randomValues(count, 1);
  const auto expectedAt = [=](std::size_t i) -> double {
    double total = ownWeight * in[i];
    for (int dim = 0, step = 1, rest = int(i); dim < dims; ++dim, step *= n, rest /= n) {
      if (rest % n == 0 || rest % n == n - 1) return in[i];
      total += neighbourWeight * (double(in[i - step]) + in[i + step]);
    }
    return total;
  };
  return {std::vector(dims, n),
          {in},
          {expect<float>(count, {.tolerance = shortSum, .samples = manySamples}, expectedAt)},
          2 * sizeof(float) * count};
}

} // namespace

template <>
Posed<Copy> pose(int n) {
  const Values in = randomValues(n, 1);
  const Result out = expect<float>(n, {}, [=](std::size_t i) { return in[i]; });
  return {{}, {{n}, {in}, {out}, 2 * out.bytes}};
}

template <>
Posed<Triad> pose(int n) {
  constexpr float scale = 3;
  const Values a = randomValues(n, 1), b = randomValues(n, 2);
  const Result out = expect<float>(n, {.tolerance = shortSum},
                                   [=](std::size_t i) { return a[i] + double(scale) * b[i]; });
  return {{scale}, {{n}, {a, b}, {out}, 3 * out.bytes}};
}

template <>
Posed<MatrixMultiply> pose(int n) {
  const Values a = randomValues(squared(n), 1), b = randomValues(squared(n), 2);
  const Result product =
      expect<float>(squared(n), {.tolerance = longSum, .samples = fewSamples}, productOf(a, b, n));
  return {{n}, {{n, n}, {a, b}, {product}}};
}

template <>
Posed<MatrixVector> pose(int n) {
  const Values matrix = randomValues(squared(n), 1), x = randomValues(n, 2);
  const Result y =
      expect<float>(n, {.tolerance = longSum, .samples = std::size_t(n)},
                    [=](std::size_t row) { return dot<float>({&matrix[row * n]}, {&x[0]}, n); });
  return {{n}, {{n}, {matrix, x}, {y}, sizeof(float) * squared(n)}};
}

template <>
Posed<VectorMatrix> pose(int n) {
  const Values matrix = randomValues(squared(n), 1), x = randomValues(n, 2);
  const Result y =
      expect<float>(n, {.tolerance = longSum, .samples = std::size_t(n)}, [=](std::size_t column) {
        return dot<float>({&matrix[column], std::size_t(n)}, {&x[0]}, n);
      });
  return {{n}, {{n}, {matrix, x}, {y}, sizeof(float) * squared(n)}};
}

template <>
Posed<TiledMultiply> pose(int n) {
  n -= n % TiledMultiply::tile;
  Problem problem = pose<MatrixMultiply>(n).problem;
  problem.groupSide = TiledMultiply::tile;
  return {{n}, std::move(problem)};
}

template <>
Posed<Transpose> pose(int n) {
  const Values in = randomValues(squared(n), 1);
  const Result out = expect<float>(squared(n), {.samples = manySamples},
                                   [=](std::size_t i) { return in[i % n * n + i / n]; });
  return {{n, n}, {{n, n}, {in}, {out}, 2 * out.bytes}};
}

template <>
Posed<Stencil2D> pose(int n) {
  return {{n, n}, stencilProblem(n, 2, 0.2, 0.2)};
}

template <>
Posed<Stencil3D> pose(int n) {
  return {{n, n, n}, stencilProblem(n, 3, 0.4, 0.1)};
}

template <>
Posed<Convolution> pose(int n) {
  constexpr int radius = 3;
  return {{n, n, radius}, convolutionProblem(n, radius, Edges::Clamped)};
}

template <>
Posed<NBody> pose(int n) {
  constexpr float softening = 0.01f;
  const Values<NBody::Particle> particles(n, [=](std::size_t i) {
    return NBody::Particle{randomFraction(1, i), randomFraction(2, i), randomFraction(3, i),
                           2 * randomFraction(4, i) / float(n)};
  });
  const auto expectedAt = [=](std::size_t i) {
    const NBody::Particle& self = particles[i / 3];
    double total = 0;
    for (int j = 0; j < n; ++j) {
      const NBody::Particle& other = particles[j];
      const std::array<double, 3> gap{other.x - self.x, other.y - self.y, other.z - self.z};
      const double square =
          std::inner_product(gap.begin(), gap.end(), gap.begin(), double(softening));
      total += other.mass * gap[i % 3] / (square * std::sqrt(square));
    }
    return total;
  };
  const Result out = expect<float>(3 * n, {.tolerance = 1e-4, .samples = 1024}, expectedAt);
  return {{n, softening}, {{n}, {particles}, {out}}};
}

template <>
Posed<Mandelbrot> pose(int n) {
  constexpr int limit = 256;
  const auto expectedAt = [=](std::size_t i) {
    const std::size_t row = i / n, column = i % n;
    const double cx = 3.0 * double(column) / n - 2, cy = 3.0 * double(row) / n - 1.5;
    double x = 0, y = 0;
    for (int step = 0; step < limit; ++step) {
      if (x * x + y * y > 4) return step;
      y = 2 * std::exchange(x, x * x - y * y + cx) * y + cy;
    }
    return limit;
  };
  const Result image =
      expect<int>(squared(n), {.samples = manySamples, .outliers = 0.005}, expectedAt);
  return {{n, limit}, {{n, n}, {}, {image}}};
}

template <>
Posed<BlackScholes> pose(int n) {
  constexpr float rate = 0.02f, volatility = 0.3f;
  const Values price = randomValues(n, 1, 5, 30), strike = randomValues(n, 2, 1, 100),
               years = randomValues(n, 3, 0.25f, 10);
  // A put is a call with each sign reversed.
  const auto option = [&](double sign) {
    return expect<float>(n, {.tolerance = 1e-4, .samples = manySamples}, [=](std::size_t i) {
      const auto normal = [=](double d) { return std::erfc(-sign * d / std::numbers::sqrt2) / 2; };
      const double discounted = strike[i] * std::exp(-double(rate) * years[i]);
      const double spread = volatility * std::sqrt(double(years[i]));
      const double middle = std::log(price[i] / discounted) / spread;
      return sign *
             (price[i] * normal(middle + spread / 2) - discounted * normal(middle - spread / 2));
    });
  };
  return {{rate, volatility}, {{n}, {price, strike, years}, {option(1), option(-1)}}};
}

template <>
Posed<Histogram> pose(int n) {
  constexpr int binCount = 256;
  const Values values = randomValues<std::uint8_t>(n, 1, 0, binCount);
  std::vector<int> counts(binCount);
  for (int i = 0; i < n; ++i) ++counts[values[i]];
  const Result bins = expect<unsigned>(binCount, {.accumulates = true},
                                       [=](std::size_t bin) { return counts[bin]; });
  return {{}, {{n}, {values}, {bins}}};
}

template <>
Posed<SparseMatrixVector> pose(int n) {
  // Rows have 1 to 63 entries, most of them few, in a band around the diagonal.
  constexpr int band = 4096;
  std::vector<int> offsets(n + 1);
  for (int row = 0; row < n; ++row) {
    offsets[row + 1] = offsets[row] + 1 + int(63 * randomFraction(1, row) * randomFraction(2, row));
  }
  std::vector<int> bandColumns(offsets[n]);
#pragma omp parallel for
  for (int row = 0; row < n; ++row) {
    const int gap = band / (offsets[row + 1] - offsets[row]);
    for (int k = offsets[row]; k < offsets[row + 1]; ++k) {
      const int inBand = (k - offsets[row]) * gap + int(randomBits(3, k) % gap);
      bandColumns[k] = std::clamp(row - band / 2 + inBand, 0, n - 1);
    }
  }
  const Values<int> starts(offsets.size(), [&](std::size_t row) { return offsets[row]; });
  const Values<int> columns(bandColumns.size(), [&](std::size_t k) { return bandColumns[k]; });
  const Values values = randomValues(bandColumns.size(), 4), x = randomValues(n, 5);
  const Result y = expect<float>(n, {.tolerance = shortSum}, [=](std::size_t row) {
    double total = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k) total += double(values[k]) * x[columns[k]];
    return total;
  });
  return {{}, {{n}, {starts, columns, values, x}, {y}}};
}

template <>
Posed<Saxpy> pose(int n) {
  constexpr float a = 3;
  const Values x = randomValues(n, 1);
  const Result y = expect<float>(n, {.tolerance = shortSum, .accumulates = true},
                                 [=](std::size_t i) { return double(a) * x[i]; });
  return {{a}, {{n}, {x}, {y}, 3 * y.bytes}};
}

template <>
Posed<Life> pose(int n) {
  const Values cells = randomValues<std::uint8_t>(squared(n), 1, 0, 2);
  const auto expectedAt = [=](std::size_t i) {
    const auto around = [=](int at) {
      return std::array{at == 0 ? n - 1 : at - 1, at, at == n - 1 ? 0 : at + 1};
    };
    int alive = 0;
    for (const int y : around(int(i / n))) {
      for (const int x : around(int(i % n))) alive += cells[y * n + x];
    }
    return alive == 3 || alive - cells[i] == 3;
  };
  return {
      {n, n},
      {{n * n}, {cells}, {expect<std::uint8_t>(squared(n), {.samples = manySamples}, expectedAt)}}};
}

template <>
Posed<PaddedConvolution> pose(int n) {
  constexpr int radius = 2;
  return {{n, n, 2 * radius + 1}, convolutionProblem(n, radius, Edges::Zero)};
}

template <>
Posed<Gemm> pose(int n) {
  constexpr float alpha = 1.5f, beta = 1;
  const Values a = randomValues(squared(n), 1), b = randomValues(squared(n), 2);
  // Small terms are added to the sums of all the earlier launches.
  const Result c = expect<float>(
      squared(n), {.tolerance = 4 * longSum, .samples = fewSamples, .accumulates = true},
      productOf(a, b, n, alpha));
  return {{n, alpha, beta}, {{n, n}, {a, b}, {c}}};
}

template <>
Posed<RowProducts> pose(int n) {
  const Values a = randomValues<double>(squared(n), 1), b = randomValues<double>(squared(n), 2);
  const Result product =
      expect<double>(squared(n), {.tolerance = 1e-12, .samples = fewSamples}, [=](std::size_t i) {
        return dot<double>({&a[i / n * n]}, {&b[i % n * n]}, n);
      });
  return {{n}, {{n, n}, {a, b}, {product}}};
}

template <>
Posed<Grey> pose(int n) {
  // Below 255, so that no result looks like a spoilt byte.
  const Values rgb = randomValues<std::uint8_t>(3 * std::size_t(n), 1, 0, 255);
  const Result grey =
      expect<std::uint8_t>(n, {.samples = manySamples, .outliers = 0.002}, [=](std::size_t i) {
        const int level = (299 * rgb[3 * i] + 587 * rgb[3 * i + 1] + 114 * rgb[3 * i + 2]) / 1000;
        return level;
      });
  return {{}, {{n}, {rgb}, {grey}, 4 * grey.bytes}};
}

template <>
Posed<Fir> pose(int n) {
  constexpr int tapCount = 65;
  const Values signal = randomValues(n + tapCount - 1, 1), taps = randomValues(tapCount, 2);
  const Result out =
      expect<float>(n, {.tolerance = shortSum, .samples = manySamples},
                    [=](std::size_t i) { return dot<float>({&signal[i]}, {&taps[0]}, tapCount); });
  return {{tapCount}, {{n}, {signal, taps}, {out}}};
}

template <>
Posed<NearestCentroid> pose(int n) {
  constexpr int centroidCount = 32, features = 8;
  // Whole numbers, so that every distance is exact and rounding decides nothing.
  const auto places = [](std::size_t count, int seed) {
    return Values<float>(count * features,
                         [=](std::size_t i) { return float(randomBits(seed, i) % 1000); });
  };
  const Values points = places(n, 1), centroids = places(centroidCount, 2);
  const Result labels = expect<int>(n, {.samples = manySamples}, [=](std::size_t i) {
    // The point's own length adds the same to each squared distance.
    std::array<double, centroidCount> distances{};
    for (int c = 0; c < centroidCount; ++c) {
      const Line<float> centroid{&centroids[c * features]};
      distances[c] =
          dot(centroid, centroid, features) - 2 * dot(centroid, {&points[i * features]}, features);
    }
    return double(std::ranges::min_element(distances) - distances.begin());
  });
  return {{centroidCount, features}, {{n}, {points, centroids}, {labels}}};
}

} // namespace kiln::bench
