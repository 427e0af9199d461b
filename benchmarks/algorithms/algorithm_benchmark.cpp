// `reduce`, a scan and `Random` on resident `float`s, beside CUB and cuRAND on an NVIDIA GPU, and
// OpenMP or the standard library on a CPU. Times are the wall clock from the call to its result.
#include "common/sizes.hpp"
#include "cuda_peers.hpp"
#include "sides.hpp"

#include <kiln/kiln.hpp>

#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <optional>

namespace kiln::bench {
namespace {

int elementCount() { return sizeForDevice(1 << 28, 1 << 26); }

/// Ones are rare enough for every sum to be exact, in any order.
constexpr int spacing = 32;
float sumUpTo(int index) { return static_cast<float>(index / spacing + 1); } // NOLINT(*-division)

Buffer<float> makeInput(int count) {
  const Buffer<float> in(count);
  const std::span<float> values = in.write();
  for (int i = 0; i < count; i += spacing) values[i] = 1;
  return in;
}

#ifdef KILN_HAVE_CUDA
std::optional<CudaArrays<float>> copyToCuda(const Buffer<float>& in) {
  if (isOnCpu() || !hasCudaDevice()) return std::nullopt;
  return std::optional<CudaArrays<float>>(std::in_place, in.read().data(), int(in.size()));
}
#endif

float sumWithOpenMp(std::span<const float> in) {
  float total = 0;
#pragma omp parallel for simd reduction(+ : total)
  for (std::size_t i = 0; i < in.size(); ++i) total += in[i]; // NOLINT(modernize-loop-convert)
  return total;
}

void sum(benchmark::State& state) {
  const int count = elementCount();
  const Buffer<float> in = makeInput(count);
  float total = 0;
  const auto isRight = [&] { return std::exchange(total, 0) == sumUpTo(count - 1); };
  std::vector sides{side(
      "kiln", [&] { total = reduce(count, 0.0F, std::plus<>(), [=](int i) { return in[i]; }); },
      isRight)};
  if (isOnCpu())
    sides.push_back(side("openmp", [&] { total = sumWithOpenMp(in.read()); }, isRight));
#ifdef KILN_HAVE_CUDA
  auto cuda = copyToCuda(in);
  if (cuda) sides.push_back(side("cub", [&] { total = cuda->sum(); }, isRight));
#endif
  compare(state, sides);
}

float dotWithOpenMp(std::span<const float> left, std::span<const float> right) {
  float total = 0;
#pragma omp parallel for simd reduction(+ : total)
  for (std::size_t i = 0; i < left.size(); ++i) total += left[i] * right[i];
  return total;
}

void dot(benchmark::State& state) {
  const int count = elementCount() / 2;
  const Buffer<float> left = makeInput(count), right = makeInput(count);
  float total = 0;
  const auto isRight = [&] { return std::exchange(total, 0) == sumUpTo(count - 1); };
  const auto product = [=](int i) { return left[i] * right[i]; };
  std::vector sides{
      side("kiln", [&] { total = reduce(count, 0.0F, std::plus<>(), product); }, isRight)};
  if (isOnCpu()) {
    sides.push_back(
        side("openmp", [&] { total = dotWithOpenMp(left.read(), right.read()); }, isRight));
  }
#ifdef KILN_HAVE_CUDA
  auto cuda = copyToCuda(makeInput(2 * count));
  if (cuda) {
    sides.push_back(side("cub", [&] { total = cuda->dot(); }, isRight));
    sides.push_back(side("cub_sum", [&] { total = cuda->sum() / 2; }, isRight));
  }
#endif
  compare(state, sides);
}

/// The midpoint rule for a bell curve, whose area is known. The time goes into the map.
void integral(benchmark::State& state) {
  const int count = elementCount() / 16;
  const float step = 12.0F / float(count);
  const auto area = [=](int i) {
    const float x = (float(i) + 0.5F) * step - 6;
    return double{std::exp(-x * x) * step};
  };
  double total = 0;
  const auto isRight = [&] {
    return std::abs(std::exchange(total, 0) - std::sqrt(std::numbers::pi)) < 1e-4;
  };
  const auto withOpenMp = [&] {
    double own = 0;
#pragma omp parallel for simd reduction(+ : own)
    for (int i = 0; i < count; ++i) own += area(i);
    total = own;
  };
  std::vector sides{
      side("kiln", [&] { total = reduce(count, 0.0, std::plus<>(), area); }, isRight)};
  if (isOnCpu()) sides.push_back(side("openmp", withOpenMp, isRight));
  compare(state, sides);
}

void scan(benchmark::State& state) {
  const int count = elementCount();
  const Buffer<float> in = makeInput(count);
  const Buffer<float> out(count);
  const auto isRight = [&] {
    const int wrong = reduce(count, 0, std::plus<>(),
                             [=](int i) { return std::exchange(out[i], 0) != sumUpTo(i); });
    return wrong == 0;
  };
  std::vector sides{side("kiln", [&] { inclusiveScan(in, out); }, isRight)};
  const auto serially = [&] {
    const std::span<const float> values = in.read();
    std::inclusive_scan(values.begin(), values.end(), out.write().begin());
  };
  if (isOnCpu()) sides.push_back(side("serial", serially, isRight));
#ifdef KILN_HAVE_CUDA
  auto cuda = copyToCuda(in);
  if (cuda) {
    sides.push_back(side(
        "cub", [&] { cuda->inclusiveScan(); },
        [&] { return cuda->output(count - 1) == sumUpTo(count - 1); }));
  }
#endif
  compare(state, sides);
}

float4 fourUniforms(int stream) {
  Random rng{42, stream};
  return {rng.uniform(), rng.uniform(), rng.uniform(), rng.uniform()};
}

void fillUniform(benchmark::State& state) {
  const int count = elementCount() / 4;
  const Buffer<float4> out(count);
  auto fill = makeKernel([=](int i) { out[i] = fourUniforms(i); });
  std::vector sides{side(
      "kiln", [&] { fill.execute(count); },
      [&] { return out.read(count - 1, 1)[0] == fourUniforms(count - 1); })};
#ifdef KILN_HAVE_CUDA
  auto cuda = copyToCuda(Buffer<float>(4 * count));
  if (cuda) {
    sides.push_back(side(
        "curand", [&] { cuda->fillUniform(); }, [&] { return cuda->output(4 * count - 1) > 0; }));
  }
#endif
  compare(state, sides);
}

constexpr int turns = 9;
BENCHMARK(sum)->Iterations(turns)->UseManualTime()->Unit(benchmark::kMicrosecond);
BENCHMARK(dot)->Iterations(turns)->UseManualTime()->Unit(benchmark::kMicrosecond);
BENCHMARK(integral)->Iterations(turns)->UseManualTime()->Unit(benchmark::kMicrosecond);
BENCHMARK(scan)->Iterations(turns)->UseManualTime()->Unit(benchmark::kMicrosecond);
BENCHMARK(fillUniform)->Iterations(turns)->UseManualTime()->Unit(benchmark::kMicrosecond);

} // namespace
} // namespace kiln::bench
