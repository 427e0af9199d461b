// The fixed cost of a launch and a wait, on data that is already on the device.
#include "common/raw_opencl.hpp"
#include "measure.hpp"

#include <kiln/detail/override_fuse.hpp>

namespace kiln::bench {
namespace {

constexpr int itemCount = 256;
constexpr int launchesPerTurn = 500;

/// `launch(counts)` must add 1 to each element, `launchesPerTurn` times. The peer sets its
/// arguments once, and then only enqueues and waits.
template <class Launch>
void raceRawOpenCl(benchmark::State& state, const Buffer<int>& counts, bool waitsEachTime,
                   Launch launch) {
  // Reading the buffer back leaves it on the device too.
  int kilnTotal = 0;
  std::vector<Contender> contenders{{"kiln", launch, [&] {
                                       kilnTotal += launchesPerTurn;
                                       return std::ranges::count(counts.read(), kilnTotal) ==
                                              itemCount;
                                     }}};
  if (!getDefaultDevice().isOpenCL()) return race(state, contenders, launchesPerTurn);

  const RawOpenCl raw;
  std::vector<int> values(itemCount);
  const cl::Buffer buffer(raw.context, CL_MEM_COPY_HOST_PTR, sizeof(int) * itemCount,
                          values.data());
  cl::Kernel kernel =
      raw.build("kernel void bump(global int* counts) { ++counts[get_global_id(0)]; }", "bump");
  kernel.setArg(0, buffer);
  const auto enqueue = [&] {
    for (int k = 0; k < launchesPerTurn; ++k) {
      raw.queue.enqueueNDRangeKernel(kernel, cl::NullRange, itemCount);
      if (waitsEachTime || k + 1 == launchesPerTurn) raw.queue.finish();
    }
  };
  int rawTotal = 0;
  contenders.push_back({"opencl", enqueue, [&] {
                          raw.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof(int) * itemCount,
                                                      values.data());
                          rawTotal += launchesPerTurn;
                          return std::ranges::count(values, rawTotal) == itemCount;
                        }});
  race(state, contenders, launchesPerTurn);
}

void keptKernel(benchmark::State& state) {
  const Buffer<int> counts(itemCount);
  auto kernel = makeKernel([=](int i) { ++counts[i]; });
  raceRawOpenCl(state, counts, true, [&] {
    for (int k = 0; k < launchesPerTurn; ++k) kernel.execute(itemCount);
  });
}

void parallelForInALoop(benchmark::State& state) {
  const Buffer<int> counts(itemCount);
  raceRawOpenCl(state, counts, true, [&] {
    for (int k = 0; k < launchesPerTurn; ++k) parallelFor(itemCount, [=](int i) { ++counts[i]; });
  });
}

void passes(benchmark::State& state, const char* fuse) {
  detail::overrideFuse(fuse);
  const Buffer<int> counts(itemCount);
  auto kernel = makeKernel([=](int i) { ++counts[i]; });
  raceRawOpenCl(state, counts, false, [&] { kernel.execute(itemCount, launchesPerTurn); });
}

void batched(benchmark::State& state, const char* fuse) {
  detail::overrideFuse(fuse);
  const Buffer<int> counts(itemCount);
  raceRawOpenCl(state, counts, false, [&] {
    const Batch batch;
    for (int k = 0; k < launchesPerTurn; ++k) parallelFor(itemCount, [&](int i) { ++counts[i]; });
  });
}

void asyncChain(benchmark::State& state) {
  const Buffer<int> counts(itemCount);
  auto kernel = makeKernel([=](int i) { ++counts[i]; });
  raceRawOpenCl(state, counts, false, [&] {
    std::vector<Event> events(launchesPerTurn);
    for (Event& event : events) event = kernel.executeAsync(itemCount);
    events.back().wait();
  });
}

void configure(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(41)->UseManualTime()->Unit(benchmark::kMicrosecond);
}
BENCHMARK(keptKernel)->Apply(configure);
BENCHMARK(parallelForInALoop)->Apply(configure);
BENCHMARK_CAPTURE(passes, unfused, "off")->Apply(configure);
BENCHMARK_CAPTURE(batched, unfused, "off")->Apply(configure);
BENCHMARK_CAPTURE(passes, fused, "always")->Apply(configure);
BENCHMARK_CAPTURE(batched, fused, "always")->Apply(configure);
BENCHMARK(asyncChain)->Apply(configure);

} // namespace
} // namespace kiln::bench
