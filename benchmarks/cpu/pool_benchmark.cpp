// The thread pool's fixed costs beside OpenMP's, and class kernels beside lambdas.
#include "runtime/measure.hpp"
#include "suite/bodies.hpp"

#include <omp.h>

namespace kiln::bench {
namespace {

constexpr int launchesPerTurn = 2000;

/// Both sides count their launches in each element. `kernel` must do so in `counts`.
void raceOpenMp(benchmark::State& state, Kernel& kernel, std::vector<int>& counts, int spacing) {
  const int items = int(counts.size()) / spacing;
  kernel.setDevice(Device::threadPool());
  const auto verify = [&] {
    // OpenMP's threads would otherwise spin through Kiln's turn.
    omp_pause_resource_all(omp_pause_soft);
    const bool isRight = std::ranges::count(counts, launchesPerTurn) == items;
    std::ranges::fill(counts, 0);
    return isRight;
  };
  const auto withKiln = [&] {
    for (int k = 0; k < launchesPerTurn; ++k) kernel.execute(items);
  };
  const auto withOpenMp = [&] {
    for (int k = 0; k < launchesPerTurn; ++k) {
#pragma omp parallel for
      for (int i = 0; i < items; ++i) ++counts[i * spacing];
    }
  };
  race(state, {{"kiln", withKiln, verify}, {"openmp", withOpenMp, verify}}, launchesPerTurn);
}

constexpr int cacheLineInts = 16;

/// Kiln can tell that this is too little to share.
void emptyLaunch(benchmark::State& state) {
  std::vector<int> counts(omp_get_max_threads() * cacheLineInts);
  auto kernel = makeKernel([&](int i) { ++counts[i * cacheLineInts]; });
  raceOpenMp(state, kernel, counts, cacheLineInts);
}

/// Of this it knows nothing, and so it calls on every thread.
void emptyHostOnlyLaunch(benchmark::State& state) {
  std::vector<int> counts(omp_get_max_threads() * cacheLineInts);
  auto kernel = makeKernel([&](int i) KILN_HOST_ONLY { ++counts[i * cacheLineInts]; });
  raceOpenMp(state, kernel, counts, cacheLineInts);
}

struct Multiply : Kernel {
  int n = 512;
  std::vector<float> a = std::vector<float>(n * n, 2), b = std::vector<float>(n * n, 3);
  std::vector<float> product = std::vector<float>(n * n);

  void run() override {
    MatrixMultiply{n}(getGlobalId(0), getGlobalId(1), a.data(), b.data(), product.data());
  }
};

struct Smooth : Kernel {
  int n = 1024;
  std::vector<float> in = std::vector<float>(n * n, 5), out = std::vector<float>(n * n);

  void run() override { Stencil2D{n, n}(getGlobalId(0), getGlobalId(1), in.data(), out.data()); }
};

void raceLambda(benchmark::State& state, Kernel& object, Kernel& lambda, int n,
                std::vector<float>& results, float expected) {
  const auto contender = [&](const char* name, Kernel& kernel) {
    kernel.setDevice(Device::threadPool());
    return Contender{name, [&kernel, n] { kernel.execute(Range::create2D(n, n), 8); },
                     [&results, n, expected] {
                       const bool isRight = std::ranges::count(results, expected) == n * n;
                       std::ranges::fill(results, 0);
                       return isRight;
                     }};
  };
  race(state, {contender("kiln", object), contender("lambda", lambda)}, 8);
}

void classMultiply(benchmark::State& state) {
  Multiply object;
  auto lambda = makeKernel([&, n = object.n](int column, int row) {
    MatrixMultiply{n}(column, row, object.a.data(), object.b.data(), object.product.data());
  });
  raceLambda(state, object, lambda, object.n, object.product, 6.0f * float(object.n));
}

void classStencil(benchmark::State& state) {
  Smooth object;
  auto lambda = makeKernel([&, n = object.n](int x, int y) {
    Stencil2D{n, n}(x, y, object.in.data(), object.out.data());
  });
  raceLambda(state, object, lambda, object.n, object.out, 5);
}

void configure(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(15)->UseManualTime()->Unit(benchmark::kMicrosecond);
}
BENCHMARK(emptyLaunch)->Apply(configure);
BENCHMARK(emptyHostOnlyLaunch)->Apply(configure);
BENCHMARK(classMultiply)->Apply(configure);
BENCHMARK(classStencil)->Apply(configure);

} // namespace
} // namespace kiln::bench
