#include "common/tiled_multiply.hpp"
#include "compare.hpp"

#include <algorithm>
#include <random>

namespace kiln::bench {
namespace {

constexpr int tile = TiledMultiply::tile;

constexpr const char* plainByHand = R"(
kernel void peer(global const float* restrict a, global const float* restrict b,
                 global float* restrict product, int n) {
  const int column = get_global_id(0), row = get_global_id(1);
  float total = 0;
  for (int k = 0; k < n; ++k) total += a[row * n + k] * b[k * n + column];
  product[row * n + column] = total;
})";

constexpr const char* tiledByHand = R"(
#define TILE 16
kernel void peer(global const float* restrict a, global const float* restrict b,
                 global float* restrict product, int n) {
  local float tileA[TILE][TILE] __attribute__((aligned(16)));
  local float tileB[TILE][TILE] __attribute__((aligned(16)));
  const int column = get_global_id(0), row = get_global_id(1);
  const int x = get_local_id(0), y = get_local_id(1);
  float total = 0;
  for (int start = 0; start < n; start += TILE) {
    tileA[y][x] = a[row * n + start + x];
    tileB[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) total += tileA[y][k] * tileB[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  product[row * n + column] = total;
})";

/// Small whole numbers, so that every sum is exact, in any order and fused or not.
struct Matrices {
  explicit Matrices(int side) : n(side), a(std::size_t(n) * n), b(a.size()), product(a.size()) {
    std::ranges::generate(a, [&] { return float(engine() % 10); });
    std::ranges::generate(b, [&] { return float(engine() % 10); });
  }

  auto plainKernel() {
    return makeKernel([this](int column, int row) {
      float total = 0;
      for (int k = 0; k < n; ++k) total += a[row * n + k] * b[k * n + column];
      product[row * n + column] = total;
    });
  }

  auto tiledKernel() {
    return makeKernel([this, body = TiledMultiply{n}](int column, int row) {
      body(column, row, a.data(), b.data(), product.data());
    });
  }

  /// Freivalds' check, since the host would take minutes to multiply the largest matrices.
  Output output() {
    return {std::as_writable_bytes(std::span(product)), [this] {
              std::vector<double> probe(n);
              std::ranges::generate(probe, [&] { return double(1 + engine() % 1000); });
              return times(product, probe) == times(a, times(b, probe));
            }};
  }

  [[nodiscard]] std::vector<double> times(const std::vector<float>& matrix,
                                          const std::vector<double>& vector) const {
    std::vector<double> result(n);
    for (int row = 0; row < n; ++row) {
      for (int k = 0; k < n; ++k) result[row] += matrix[row * n + k] * vector[k];
    }
    return result;
  }

  int n;
  std::vector<float> a, b, product;
  std::mt19937 engine;
};

void matrixMultiplyOpenCl(benchmark::State& state, int group) {
  const int n = sizeForDevice(4096, 512);
  Matrices matrices(n);
  auto kernel = matrices.plainKernel();
  compareWithOpenCl(state, kernel,
                    group != 0 ? Range::create2D(n, n, group, group) : Range::create2D(n, n),
                    matrices.output(), {plainByHand, {matrices.a, matrices.b}, {n}});
}

void tiledMultiplyOpenCl(benchmark::State& state) {
  const int n = sizeForDevice(4096, 512);
  Matrices matrices(n);
  auto kernel = matrices.tiledKernel();
  compareWithOpenCl(state, kernel, Range::create2D(n, n, tile, tile), matrices.output(),
                    {tiledByHand, {matrices.a, matrices.b}, {n}});
}

void multiplyWithOpenMp(const float* a, const float* b, float* product, int n) {
#pragma omp parallel for schedule(static)
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      float total = 0;
      for (int k = 0; k < n; ++k) total += a[row * n + k] * b[k * n + column];
      product[row * n + column] = total;
    }
  }
}

void matrixMultiplyOpenMp(benchmark::State& state) {
  Matrices matrices(512);
  auto kernel = matrices.plainKernel();
  compareWithOpenMp(state, kernel, Range::create2D(matrices.n, matrices.n), matrices.output(), [&] {
    multiplyWithOpenMp(matrices.a.data(), matrices.b.data(), matrices.product.data(), matrices.n);
  });
}

BENCHMARK_CAPTURE(matrixMultiplyOpenCl, given, tile)->Apply(takeTurns);
BENCHMARK_CAPTURE(matrixMultiplyOpenCl, automatic, 0)->Apply(takeTurns);
BENCHMARK(tiledMultiplyOpenCl)->Apply(takeTurns);
BENCHMARK(matrixMultiplyOpenMp)->Apply(takeTurns);

} // namespace
} // namespace kiln::bench
