#include "compare.hpp"

namespace kiln::bench {
namespace {

constexpr const char* handWritten = R"(
kernel void peer(global int* restrict image, int side, int limit) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float step = 3.0f / side;
  const float cx = x * step - 2.0f, cy = y * step - 1.5f;
  float zx = 0, zy = 0;
  int steps = 0;
  for (; steps < limit && zx * zx + zy * zy <= 4; ++steps) {
    const float next = zx * zx - zy * zy + cx;
    zy = 2 * zx * zy + cy;
    zx = next;
  }
  image[y * side + x] = steps;
})";

inline int escapeTime(int x, int y, int side, int limit) {
  const float step = 3.0f / float(side);
  const float cx = float(x) * step - 2.0f, cy = float(y) * step - 1.5f;
  float zx = 0, zy = 0;
  int steps = 0;
  for (; steps < limit && zx * zx + zy * zy <= 4; ++steps) {
    const float next = zx * zx - zy * zy + cx;
    zy = 2 * zx * zy + cy;
    zx = next;
  }
  return steps;
}

struct Picture {
  Picture(int side, int limit)
      : side(side), limit(limit), image(std::size_t(side) * side), expected(image.size()) {
    drawWithOpenMp(expected.data(), side, limit);
  }

  static void drawWithOpenMp(int* image, int side, int limit) {
#pragma omp parallel for schedule(dynamic)
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) image[y * side + x] = escapeTime(x, y, side, limit);
    }
  }

  auto kernel() {
    return makeKernel(
        [this](int x, int y) { image[y * side + x] = escapeTime(x, y, side, limit); });
  }

  /// A device that fuses multiplies and adds gives other counts along the set's edge.
  Output output() {
    return {std::as_writable_bytes(std::span(image)), [this] {
              std::size_t different = 0;
              for (std::size_t i = 0; i < image.size(); ++i) {
                if (image[i] < 1 || image[i] > limit) return false;
                different += image[i] != expected[i];
              }
              return different <= image.size() / 200;
            }};
  }

  int side, limit;
  std::vector<int> image, expected;
};

constexpr int stepLimit = 256;

void mandelbrotOpenCl(benchmark::State& state, int group) {
  const int n = sizeForDevice(4096, 768);
  Picture picture(n, stepLimit);
  auto kernel = picture.kernel();
  compareWithOpenCl(state, kernel,
                    group != 0 ? Range::create2D(n, n, group, group) : Range::create2D(n, n),
                    picture.output(), {handWritten, {}, {n, stepLimit}});
}

void mandelbrotOpenMp(benchmark::State& state) {
  constexpr int n = 768;
  Picture picture(n, stepLimit);
  auto kernel = picture.kernel();
  compareWithOpenMp(state, kernel, Range::create2D(n, n), picture.output(), [&] {
    Picture::drawWithOpenMp(picture.image.data(), picture.side, picture.limit);
  });
}

BENCHMARK_CAPTURE(mandelbrotOpenCl, given, 16)->Apply(takeTurns);
BENCHMARK_CAPTURE(mandelbrotOpenCl, automatic, 0)->Apply(takeTurns);
BENCHMARK(mandelbrotOpenMp)->Apply(takeTurns);

} // namespace
} // namespace kiln::bench
