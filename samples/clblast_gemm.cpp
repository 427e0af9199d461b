// clblast_gemm [SIDE]: a kernel fills two Buffers, CLBlast multiplies them where they lie, and
// another kernel reads the product. No matrix is copied.
#include "sample.hpp"

#include <kiln/opencl.hpp>

#include <clblast.h>

#include <vector>

/// Small whole numbers, so that sums are exact in any order.
float left(int row, int column) { return float((row + 2 * column) % 5); }
float right(int row, int column) { return float((3 * row + column) % 7); }

int main(int argc, char** argv) try {
  const int n = argc > 1 ? sample::parseSize(argv[1], 1 << 14) : 512;
  sample::Stopwatch stopwatch;
  const kiln::Buffer<float> a(n * n), b(n * n), product(n * n);
  kiln::parallelFor(kiln::Range::create2D(n, n), [=](int column, int row) {
    a[row * n + column] = left(row, column);
    b[row * n + column] = right(row, column);
  });

  namespace opencl = kiln::opencl;
  cl_command_queue queue = opencl::getQueue(kiln::getDefaultDevice());
  const clblast::StatusCode status =
      clblast::Gemm(clblast::Layout::kRowMajor, clblast::Transpose::kNo, clblast::Transpose::kNo, n,
                    n, n, 1.0f, opencl::read(a).get(), 0, n, opencl::read(b).get(), 0, n, 0.0f,
                    opencl::write(product).get(), 0, n, &queue);
  if (status != clblast::StatusCode::kSuccess)
    throw std::runtime_error("CLBlast failed with status " + std::to_string(int(status)));

  std::vector<float> antidiagonal(n);
  auto pick = kiln::makeKernel([&](int i) { antidiagonal[i] = product[i * n + (n - 1 - i)]; });
  pick.execute(n);
  stopwatch.stop();

  bool isCorrect = pick.getProfile().bytesToDevice == 0;
  for (int i = 0; i < n; ++i) {
    float expected = 0;
    for (int k = 0; k < n; ++k) expected += left(i, k) * right(k, n - 1 - i);
    isCorrect &= antidiagonal[i] == expected;
  }
  stopwatch.report("CLBlast's GEMM", isCorrect);
} catch (const std::exception& error) {
  return sample::fail(error);
}
