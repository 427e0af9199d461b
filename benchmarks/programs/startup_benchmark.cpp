// How long a program of many kernels takes over its first step, and over its second. It needs a
// process of its own, and empty caches: set KILN_CACHE_SIZE=0, and CUDA_CACHE_DISABLE=1 for
// NVIDIA's.
#include <kiln/kiln.hpp>
#include <kiln/opencl.hpp>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <utility>

namespace {

constexpr int kernelCount = 40;
constexpr int side = 512;
using Field = kiln::Buffer<double>;

/// Each is another weighted mean, so a constant field stays as it is.
template <int Number>
void smooth(const Field& from, const Field& to) {
  kiln::parallelFor(kiln::Range::create2D(side, side), [&](int x, int y) {
    double total = 0;
    double weights = 0;
    for (int step = 0; step <= Number % 5; ++step) {
      const double value = from[(y + step * Number) % side * side + (x + step) % side];
      const double weight =
          Number % 2 == 0 ? std::sqrt(value + Number) : 1 / (value * step + Number);
      total += weight * value;
      weights += weight;
    }
    to[y * side + x] = total / weights;
  });
}

template <int... Numbers>
void step(Field& now, Field& next, std::integer_sequence<int, Numbers...> /*numbers*/) {
  kiln::Batch batch;
  ((smooth<Numbers>(now, next), swap(now, next)), ...);
  batch.wait();
}

double secondsOf(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace

int main() try {
  Field now(side * side);
  Field next(side * side);
  now.fill(2);
  const double opening = secondsOf([] {
    kiln::setDefaultDevice(kiln::Device::best());
    if (kiln::Device::best().isOpenCL()) kiln::opencl::getContext(kiln::Device::best());
  });
  const auto run = [&] { step(now, next, std::make_integer_sequence<int, kernelCount>()); };
  const double first = secondsOf(run);
  const double second = secondsOf(run);
  for (const double value : now.read()) {
    if (!(std::abs(value - 2) < 1e-9)) throw std::runtime_error("the result is wrong");
  }
  std::printf("%s: opened in %.3f s; %d kernels took %.3f s at first, and then %.4f s\n",
              kiln::Device::best().getName().c_str(), opening, kernelCount, first, second);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
