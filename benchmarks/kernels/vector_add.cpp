#include "compare.hpp"

namespace kiln::bench {
namespace {

constexpr const char* handWritten = R"(
kernel void peer(global const float* restrict a, global const float* restrict b,
                 global float* restrict sum) {
  const size_t i = get_global_id(0);
  sum[i] = a[i] + b[i];
})";

struct Vectors {
  explicit Vectors(int count) : a(count), b(count), sum(count) {
    for (int i = 0; i < count; ++i) {
      a[i] = float(i % 4093);
      b[i] = float(i % 251) / 4;
    }
  }

  auto kernel() {
    return makeKernel([this](int i) { sum[i] = a[i] + b[i]; });
  }

  Output output() {
    return {std::as_writable_bytes(std::span(sum)), [this] {
              std::size_t wrong = 0;
              for (std::size_t i = 0; i < sum.size(); ++i) wrong += sum[i] != a[i] + b[i];
              return wrong == 0;
            }};
  }

  std::vector<float> a, b, sum;
};

void vectorAddOpenCl(benchmark::State& state, int group) {
  const int count = sizeForDevice(1 << 26, 1 << 24);
  Vectors vectors(count);
  auto kernel = vectors.kernel();
  compareWithOpenCl(state, kernel, group != 0 ? Range::create(count, group) : Range::create(count),
                    vectors.output(), {handWritten, {vectors.a, vectors.b}, {}});
}

void vectorAddOpenMp(benchmark::State& state, int count) {
  Vectors vectors(count);
  auto kernel = vectors.kernel();
  compareWithOpenMp(state, kernel, count, vectors.output(), [&] {
    const float* const a = vectors.a.data();
    const float* const b = vectors.b.data();
    float* const sum = vectors.sum.data();
#pragma omp parallel for schedule(static)
    for (int i = 0; i < count; ++i) sum[i] = a[i] + b[i];
  });
}

BENCHMARK_CAPTURE(vectorAddOpenCl, given, 256)->Apply(takeTurns);
BENCHMARK_CAPTURE(vectorAddOpenCl, automatic, 0)->Apply(takeTurns);
BENCHMARK_CAPTURE(vectorAddOpenMp, large, 1 << 26)->Apply(takeTurns);
BENCHMARK_CAPTURE(vectorAddOpenMp, cached, 1 << 20)->Apply(takeTurns);

} // namespace
} // namespace kiln::bench
