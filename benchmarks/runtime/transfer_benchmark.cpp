// Work that is bound by copies: from host containers to host containers.
#include "common/raw_opencl.hpp"
#include "measure.hpp"

#ifdef KILN_HAVE_CUDA
#include "cuda_peer.hpp"
#endif

#include <memory>
#include <utility>

namespace kiln::bench {
namespace {

/// The argument is the size of each of the three vectors, in KiB.
void vectorAddHostToHost(benchmark::State& state) {
  const auto bytes = std::size_t(state.range(0)) << 10;
  const std::size_t count = bytes / sizeof(float);
  std::vector<float> a(count);
  std::vector<float> b(count);
  std::vector<float> sum(count);
  for (std::size_t i = 0; i < count; ++i) {
    a[i] = float(i % 8191);
    b[i] = float(1 + i % 127);
  }
  const auto verifyAndClear = [&] {
    bool isRight = true;
    for (std::size_t i = 0; i < count; ++i) isRight &= std::exchange(sum[i], 0) == a[i] + b[i];
    return isRight;
  };

  auto kernel = makeKernel([&](int i) { sum[i] = a[i] + b[i]; });
  std::vector<Contender> contenders{{"kiln", [&] { kernel.execute(count); }, verifyAndClear}};

  if (getDefaultDevice().isOpenCL()) {
    const RawOpenCl raw;
    cl::Kernel add = raw.build(
        "kernel void add(global const float* a, global const float* b, global float* sum) {"
        "  size_t i = get_global_id(0); sum[i] = a[i] + b[i]; }",
        "add");
    std::vector<cl::Buffer> arrays;
    for (cl_uint index = 0; index < 3; ++index) {
      add.setArg(index, arrays.emplace_back(raw.context, CL_MEM_READ_WRITE, bytes));
    }
    const auto run = [&, raw, add, arrays] {
      raw.queue.enqueueWriteBuffer(arrays[0], CL_FALSE, 0, bytes, a.data());
      raw.queue.enqueueWriteBuffer(arrays[1], CL_FALSE, 0, bytes, b.data());
      raw.queue.enqueueNDRangeKernel(add, cl::NullRange, count, 256);
      raw.queue.enqueueReadBuffer(arrays[2], CL_TRUE, 0, bytes, sum.data());
    };
    contenders.push_back({"opencl", run, verifyAndClear});
  }
#ifdef KILN_HAVE_CUDA
  if (getDefaultDevice().getKind() == DeviceKind::Gpu && CudaVectorAdd::isAvailable()) {
    const auto cuda = std::make_shared<CudaVectorAdd>(count);
    contenders.push_back(
        {"cuda", [&, cuda] { cuda->run(a.data(), b.data(), sum.data()); }, verifyAndClear});
  }
#endif

  race(state, contenders);
  const Profile profile = kernel.getProfile();
  state.counters["MiB_up"] = double(profile.bytesToDevice) / (1 << 20);
  state.counters["MiB_down"] = double(profile.bytesFromDevice) / (1 << 20);
}
BENCHMARK(vectorAddHostToHost)
    ->Arg(64)
    ->Arg(1 << 10)
    ->Arg(4 << 10)
    ->Arg(16 << 10)
    ->Iterations(51)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(vectorAddHostToHost)
    ->Arg(256 << 10)
    ->Iterations(9)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

/// A vector of vectors, against the same work on rows that the caller packs and unpacks itself.
void nestedVectors(benchmark::State& state) {
  const auto rowCount = std::size_t(state.range(0));
  std::vector<std::vector<int>> rows(rowCount);
  for (std::size_t row = 0; row < rowCount; ++row) rows[row].resize(1 + row % 63);
  int turns = 0;
  const auto verify = [&] {
    ++turns;
    return std::ranges::all_of(
        rows, [&](const auto& row) { return std::ranges::count(row, turns) == std::ssize(row); });
  };

  const auto nested = [&] {
    parallelFor(rowCount, [&](int row) {
      for (int& value : rows[row]) ++value;
    });
  };
  std::vector<int> flat;
  std::vector<int> starts;
  const auto packed = [&] {
    flat.clear();
    starts.assign(1, 0);
    for (const auto& row : rows) {
      flat.insert(flat.end(), row.begin(), row.end());
      starts.push_back(int(flat.size()));
    }
    parallelFor(rowCount, [&](int row) {
      for (int k = starts[row]; k < starts[row + 1]; ++k) ++flat[k];
    });
    for (std::size_t row = 0; row < rowCount; ++row) {
      std::copy_n(flat.begin() + starts[row], rows[row].size(), rows[row].begin());
    }
  };
  race(state, {{"kiln", nested, verify}, {"packed", packed, verify}});
}
BENCHMARK(nestedVectors)
    ->Arg(100'000)
    ->Iterations(15)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

} // namespace
} // namespace kiln::bench
