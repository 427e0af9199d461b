// matrix_multiply [SIDE]: a kernel over the program's own matrix class, one that computes four
// columns at a time with `float4`, and a tiled one that shares its loads through local memory.
#include "sample.hpp"

#include <algorithm>
#include <random>
#include <vector>

class Matrix {
public:
  explicit Matrix(int side) : side_(side), values_(std::size_t(side) * side) {}

  /// Small whole numbers, so that sums are exact in any order.
  static Matrix random(int side, std::mt19937& engine) {
    Matrix matrix(side);
    std::ranges::generate(matrix.values_, [&] { return float(engine() % 10); });
    return matrix;
  }

  float& operator()(int row, int column) { return values_[row * side_ + column]; }
  float operator()(int row, int column) const { return values_[row * side_ + column]; }
  bool operator==(const Matrix&) const = default;

private:
  int side_;
  std::vector<float> values_;
};

int main(int argc, char** argv) try {
  const int n = argc > 1 ? sample::parseSize(argv[1], 1 << 14) : 500;
  std::mt19937 engine;
  const Matrix a = Matrix::random(n, engine);
  const Matrix b = Matrix::random(n, engine);
  Matrix expected(n);
  for (int row = 0; row < n; ++row) {
    for (int k = 0; k < n; ++k) {
      for (int column = 0; column < n; ++column) expected(row, column) += a(row, k) * b(k, column);
    }
  }

  Matrix product(n);
  auto plain = kiln::makeKernel([&](int column, int row) {
    float total = 0;
    for (int k = 0; k < n; ++k) total += a(row, k) * b(k, column);
    product(row, column) = total;
  });
  plain.execute(kiln::Range::create2D(n, n));
  sample::report("Matrix multiply (plain)", plain, product == expected);

  const int quads = (n + 3) / 4;
  std::vector<kiln::float4> wideB(std::size_t(n) * quads);
  for (int i = 0; i < n * quads; ++i) {
    const auto at = [&](int lane) { return b(i / quads, std::min(i % quads * 4 + lane, n - 1)); };
    wideB[i] = {at(0), at(1), at(2), at(3)};
  }
  product = Matrix(n);
  auto wide = kiln::makeKernel([&](int quad, int row) {
    kiln::float4 total{};
    for (int k = 0; k < n; ++k) total += a(row, k) * wideB[k * quads + quad];
    int column = 4 * quad;
    for (const float lane : {total.x, total.y, total.z, total.w}) {
      if (column < n) product(row, column++) = lane;
    }
  });
  wide.execute(kiln::Range::create2D(quads, n));
  sample::report("Matrix multiply (float4)", wide, product == expected);

  constexpr int tile = 16;
  const kiln::Local<float> tileA{tile * tile}, tileB{tile * tile};
  product = Matrix(n);
  auto tiled = kiln::makeKernel([&](int column, int row) {
    const int x = kiln::getLocalId(0), y = kiln::getLocalId(1);
    float total = 0;
    for (int start = 0; start < n; start += tile) {
      tileA[y * tile + x] = row < n && start + x < n ? a(row, start + x) : 0;
      tileB[y * tile + x] = column < n && start + y < n ? b(start + y, column) : 0;
      kiln::localBarrier();
      for (int k = 0; k < tile; ++k) total += tileA[y * tile + k] * tileB[k * tile + x];
      kiln::localBarrier();
    }
    if (row < n && column < n) product(row, column) = total;
  });
  tiled.execute(kiln::Range::cover2D(n, n, tile, tile));
  sample::report("Matrix multiply (tiled)", tiled, product == expected);
} catch (const std::exception& error) {
  return sample::fail(error);
}
