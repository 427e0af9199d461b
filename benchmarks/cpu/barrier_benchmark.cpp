// Kernels with barriers, on the thread pool and on the first OpenCL CPU device.
#include "common/tiled_multiply.hpp"
#include "runtime/measure.hpp"

#include <numeric>

namespace kiln::bench {
namespace {

constexpr int groupSize = 256, tileSide = TiledMultiply::tile;
constexpr int itemCount = 1 << 22, side = 512;

/// Small whole numbers, whose sums are exact in any order.
Buffer<float> digits(int count) {
  Buffer<float> values(count);
  unsigned state = 1;
  for (float& value : values.write()) value = float((state = state * 1664525 + 1013904223) >> 29);
  return values;
}

void raceOpenCl(benchmark::State& state, Kernel& kernel, const Range& range,
                const Buffer<float>& out, const std::vector<float>& expected) {
  const auto on = [&](const char* name, Device device) {
    // The untimed launch moves the data to the device.
    return Side{name, [&, name, device] {
                  out.fill(-1);
                  kernel.setDevice(device).execute(range);
                  const std::chrono::duration<double> time =
                      kernel.execute(range).getProfile().kernelTime;
                  if (!std::ranges::equal(out.read(), expected))
                    throw std::runtime_error(std::string(name) + "'s result is wrong");
                  return Seconds{time.count()};
                }};
  };
  std::vector<Side> sides{on("kiln", Device::threadPool())};
  const std::vector<Device> devices = Device::all();
  if (const auto cpu = std::ranges::find(devices, DeviceKind::Cpu, &Device::getKind);
      cpu != devices.end()) {
    sides.push_back(on("opencl", *cpu));
    state.SetLabel(cpu->getName());
  }
  const Seconds medians = rotate(state, sides);
  if (medians.size() > 1) state.counters["speed"] = medians[1] / medians[0];
}

void tiledMultiply(benchmark::State& state) {
  const Buffer<float> a = digits(side * side), b = digits(side * side), product(side * side);
  auto kernel = makeKernel([=, body = TiledMultiply{side}](int column, int row) {
    body(column, row, a.data(), b.data(), product.data());
  });
  const std::span first = a.read(), second = b.read();
  std::vector<float> expected(side * side);
  for (int row = 0; row < side; ++row)
    for (int k = 0; k < side; ++k)
      for (int column = 0; column < side; ++column)
        expected[row * side + column] += first[row * side + k] * second[k * side + column];
  raceOpenCl(state, kernel, Range::create2D(side, side, tileSide, tileSide), product, expected);
}

void treeReduction(benchmark::State& state) {
  const Buffer<float> values = digits(itemCount), sums(itemCount / groupSize);
  const Local<float> partial{groupSize};
  auto kernel = makeKernel([=](int i) {
    const int own = getLocalId();
    partial[own] = values[i];
    localBarrier();
    for (int half = getLocalSize() / 2; half > 0; half /= 2) {
      if (own < half) partial[own] += partial[own + half];
      localBarrier();
    }
    if (own == 0) sums[getGroupId()] = partial[0];
  });
  std::vector<float> expected(sums.size());
  for (int i = 0; const float value : values.read()) expected[i++ / groupSize] += value;
  raceOpenCl(state, kernel, Range::create(itemCount, groupSize), sums, expected);
}

/// Hillis and Steele's, within each group.
void scan(benchmark::State& state) {
  const Buffer<float> values = digits(itemCount), sums(itemCount);
  const Local<float> partial{groupSize};
  auto kernel = makeKernel([=](int i) {
    const int own = getLocalId();
    partial[own] = values[i];
    localBarrier();
    for (int distance = 1; distance < getLocalSize(); distance *= 2) {
      const float earlier = own >= distance ? partial[own - distance] : 0;
      localBarrier();
      partial[own] += earlier;
      localBarrier();
    }
    sums[i] = partial[own];
  });
  const std::span given = values.read();
  std::vector<float> expected(itemCount);
  for (int first = 0; first < itemCount; first += groupSize)
    std::inclusive_scan(&given[first], &given[first] + groupSize, &expected[first]);
  raceOpenCl(state, kernel, Range::create(itemCount, groupSize), sums, expected);
}

void configure(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(7)->UseManualTime()->Unit(benchmark::kMicrosecond);
}
BENCHMARK(tiledMultiply)->Apply(configure);
BENCHMARK(treeReduction)->Apply(configure);
BENCHMARK(scan)->Apply(configure);

} // namespace
} // namespace kiln::bench
