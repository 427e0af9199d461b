// How the cost of many small calls grows with their number. Each should fit N or N log N.
#include <kiln/kiln.hpp>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <span>
#include <vector>

namespace kiln::bench {
namespace {

void expect(benchmark::State& state, bool isRight) {
  if (!isRight) state.SkipWithError("the result is wrong");
  state.SetComplexityN(state.range());
}

void getAndPutEachRow(benchmark::State& state) {
  std::vector rows(state.range(), std::vector<int>(3));
  auto kernel = makeKernel([&](int i) { ++rows[i][0]; });
  kernel.setExplicit(true).execute(rows.size());
  for ([[maybe_unused]] const auto turn : state) {
    for (std::vector<int>& row : rows) kernel.get(row).put(row);
    kernel.execute(rows.size());
  }
  expect(state, rows.back()[0] == state.iterations());
}

void launchOnEachSlice(benchmark::State& state) {
  constexpr std::size_t width = 64;
  std::vector<int> all(state.range() * width);
  std::span<int> slice = all;
  auto kernel = makeKernel([&](int i) { ++slice[i]; });
  kernel.compile().setExplicit(true);
  for ([[maybe_unused]] const auto turn : state) {
    for (std::size_t first = 0; first < all.size(); first += width) {
      slice = std::span(all).subspan(first, width);
      kernel.execute(width);
    }
    kernel.get(all);
  }
  expect(state, all.back() == state.iterations());
}

void touchScatteredElements(benchmark::State& state) {
  const Buffer<int> buffer(4 * state.range());
  auto kernel = makeKernel([=](int i) { ++buffer[i]; });
  kernel.execute(buffer.size());
  for ([[maybe_unused]] const auto turn : state) {
    for (std::int64_t i = state.range(); i-- > 0;) ++buffer.write(4 * i, 1)[0];
    kernel.execute(buffer.size());
  }
  expect(state, buffer.read()[0] == 1 + 2 * state.iterations());
}

void queueLaunchesOnManyBuffers(benchmark::State& state) {
  const auto kernelFor = [](const Buffer<int>& buffer) {
    return makeKernel([=](int i) { ++buffer[i]; });
  };
  std::vector<Buffer<int>> buffers;
  std::vector<decltype(kernelFor(buffers[0]))> kernels;
  while (std::ssize(kernels) < state.range())
    kernels.push_back(kernelFor(buffers.emplace_back(64)));
  kernels[0].compile();
  for ([[maybe_unused]] const auto turn : state) {
    std::vector<Event> events(kernels.size());
    std::ranges::transform(kernels, events.begin(),
                           [](Kernel& kernel) { return kernel.executeAsync(64); });
  }
  expect(state, buffers.back().read()[0] == state.iterations());
}

void grow(benchmark::internal::Benchmark* benchmark) {
  benchmark->RangeMultiplier(4)->Range(1 << 8, 1 << 14)->Iterations(2)->UseRealTime();
  benchmark->Complexity()->Unit(benchmark::kMillisecond);
}
BENCHMARK(getAndPutEachRow)->Apply(grow);
BENCHMARK(launchOnEachSlice)->Apply(grow);
BENCHMARK(touchScatteredElements)->Apply(grow);
BENCHMARK(queueLaunchesOnManyBuffers)->Apply(grow);

} // namespace
} // namespace kiln::bench
