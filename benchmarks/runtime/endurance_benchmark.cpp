// Threads and memory over long runs, and arrays too large for 32-bit indices.
#include "measure.hpp"

#include <cstdint>
#include <fstream>

namespace kiln::bench {
namespace {

/// A number from /proc/self/status; memory is in KiB.
double statusField(const std::string& name) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double value = 0; word == name + ":" && status >> value) return value;
  }
  throw std::runtime_error("no " + name + " in /proc/self/status");
}

/// Reports how much the process grows over the iterations, after `warmUps` calls of `step`.
template <class Step>
void measureGrowth(benchmark::State& state, int warmUps, Step step) {
  for (int k = 0; k < warmUps; ++k) step();
  const double threads = statusField("Threads");
  const double memory = statusField("VmRSS");
  for ([[maybe_unused]] auto iteration : state) step();
  state.counters["new_threads"] = statusField("Threads") - threads;
  state.counters["new_KiB"] = statusField("VmRSS") - memory;
}

constexpr int warmUps = 2000;

void manyLaunches(benchmark::State& state) {
  std::vector<int> counts(256);
  const Buffer<int> steps(std::vector<int>(256, 1));
  auto kernel = makeKernel([&](int i) { counts[i] += steps[i]; });
  measureGrowth(state, warmUps, [&] { kernel.execute(256); });
  if (std::ranges::count(counts, warmUps + state.iterations()) != 256)
    state.SkipWithError("wrong counts");
}
BENCHMARK(manyLaunches)->Iterations(100'000)->UseRealTime()->Unit(benchmark::kMicrosecond);

/// Each has a `Buffer` and a resident container of its own, and runs asynchronously.
void shortLivedKernels(benchmark::State& state) {
  int made = 0;
  bool isRight = true;
  measureGrowth(state, warmUps, [&] {
    const std::vector<int> in(200 + ++made % 100, made);
    const Buffer<int> out(in.size());
    auto kernel = makeKernel([&](int i) { out[i] = 2 * in[i]; });
    kernel.setExplicit(true).executeAsync(in.size()).wait();
    isRight &= out.read().back() == 2 * made;
  });
  if (!isRight) state.SkipWithError("wrong result");
}
BENCHMARK(shortLivedKernels)->Iterations(10'000)->UseRealTime()->Unit(benchmark::kMicrosecond);

/// A million in one `Batch`, through temporaries, and from host memory that keeps changing.
void queuedLaunches(benchmark::State& state) {
  const Buffer<int> counts(256);
  std::vector<int> steps(2);
  const Batch batch;
  measureGrowth(state, 10 * warmUps, [&] {
    const Buffer<int> doubled(256);
    steps = {steps[0] + 1, steps[0]};
    parallelFor(256, [&](int i) { doubled[i] = 2 * (steps[0] - steps[1]); });
    parallelFor(256, [&](int i) { counts[i] += doubled[i]; });
  });
  if (std::ranges::count(counts.read(), 2 * steps[0]) != 256) state.SkipWithError("wrong counts");
}
BENCHMARK(queuedLaunches)->Iterations(500'000)->UseRealTime()->Unit(benchmark::kMicrosecond);

/// Also shows that staging memory does not grow with the data.
void moreThan4GiElements(benchmark::State& state) {
  constexpr std::int64_t count = (std::int64_t{1} << 32) + 1'000'003;
  const Device device = getDefaultDevice();
  if (device.getMaxAllocationSize() < count + 8 ||
      Device::threadPool().getGlobalMemorySize() < 3 * count) {
    return state.SkipWithError("not enough memory");
  }
  const auto mark = [](std::int64_t i) {
    return std::uint8_t(i + 3 * (i >> 16) + 101 * (i >> 32));
  };
  std::vector<std::uint8_t> values(count, 1);
  auto kernel = makeKernel([&](std::int64_t i) { values[i] += mark(i); });
  kernel.compile();
  measureGrowth(state, 0, [&] { kernel.execute(count); });

  std::uint8_t errors = 0;
  for (std::int64_t i = 0; i < count; ++i) errors |= values[i] ^ std::uint8_t(1 + mark(i));
  if (errors != 0) state.SkipWithError("wrong values");
  state.SetBytesProcessed(2 * count);
}
BENCHMARK(moreThan4GiElements)->Iterations(1)->UseRealTime()->Unit(benchmark::kMillisecond);

} // namespace
} // namespace kiln::bench
