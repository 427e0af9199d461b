#include "compare.hpp"

#include "common/kernel_clock.hpp"
#include "common/raw_opencl.hpp"
#include "common/turns.hpp"

#include <kiln/detail/override_merge.hpp>

#include <omp.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace kiln::bench {
namespace {

constexpr int turnCount = 9;
constexpr int launchesPerTurn = 5;

/// Not a number as a `float`, and negative as an `int`.
constexpr std::byte spoilt{0xFF};

void alternate(benchmark::State& state, const Output& output, const Side& kiln, const Side& peer) {
  const auto checked = [&](const Side& side) {
    return Side{side.name, [&] {
                  std::ranges::fill(output.bytes, spoilt);
                  Seconds seconds = side.turn();
                  if (!output.isCorrect())
                    throw std::runtime_error(side.name + "'s result is wrong");
                  return seconds;
                }};
  };
  const Seconds medians = rotate(state, {checked(kiln), checked(peer)});
  state.counters["speed"] = medians[1] / medians[0];
}

Seconds wallTimes(const std::function<void()>& launch) {
  // The other side's idle threads spin for a while, and would take cores from this one.
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  launch();
  Seconds seconds;
  for (int count = 0; count < launchesPerTurn; ++count) {
    const auto start = std::chrono::steady_clock::now();
    launch();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    seconds.push_back(time.count());
  }
  return seconds;
}

Seconds kernelTimes(const std::vector<KernelRun>& runs) {
  if (runs.size() != launchesPerTurn) {
    throw std::runtime_error("a turn enqueued " + std::to_string(runs.size()) + " kernels, not " +
                             std::to_string(launchesPerTurn));
  }
  Seconds seconds;
  for (const KernelRun& run : runs) seconds.push_back(run.seconds);
  return seconds;
}

std::vector<std::size_t> sidesOf(const Range& range, bool ofGroup) {
  std::vector<std::size_t> sides(range.getDims());
  for (int dim = 0; std::size_t& side : sides) {
    side = ofGroup ? range.getLocalSize(dim) : range.getGlobalSize(dim);
    ++dim;
  }
  return sides;
}

cl::NDRange toNdRange(const std::vector<std::size_t>& sides) {
  if (sides[0] == 0) return cl::NullRange;
  return sides.size() == 1 ? cl::NDRange(sides[0]) : cl::NDRange(sides[0], sides[1]);
}

/// Kiln rounds a division as C++ does, which OpenCL does only when asked.
cl::Kernel buildAsAccurateAsKiln(const RawOpenCl& raw, const std::string& source) {
  const bool canRound =
      (raw.device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  const cl::Program program(raw.context, source);
  program.build(canRound ? "-cl-fp32-correctly-rounded-divide-sqrt" : "");
  return {program, "peer"};
}

} // namespace

void compareWithOpenCl(benchmark::State& state, Kernel& kernel, const Range& range,
                       const Output& output, const HandWritten& peer) {
  if (!getDefaultDevice().isOpenCL()) return state.SkipWithError("there is no OpenCL device");
  // This compares the translator's output with the same algorithm; the suite measures merging.
  detail::overrideMerge("off");
  const std::vector<std::size_t> size = sidesOf(range, false);
  const auto kilnTurn = [&] {
    kernel.execute(range, launchesPerTurn);
    const std::vector<KernelRun> runs = takeKernelRuns();
    Seconds seconds = kernelTimes(runs);
    state.SetLabel(describe(size) + " in groups of " + describe(runs[0].group));
    return seconds;
  };

  const RawOpenCl raw;
  std::vector<cl::Buffer> buffers;
  for (const std::span<const float> input : peer.inputs) {
    buffers.emplace_back(raw.context, CL_MEM_READ_ONLY, input.size_bytes());
    raw.queue.enqueueWriteBuffer(buffers.back(), CL_TRUE, 0, input.size_bytes(), input.data());
  }
  const cl::Buffer& result =
      buffers.emplace_back(raw.context, CL_MEM_WRITE_ONLY, output.bytes.size());
  cl::Kernel handWritten = buildAsAccurateAsKiln(raw, peer.source);
  cl_uint argument = 0;
  for (const cl::Buffer& buffer : buffers) handWritten.setArg(argument++, buffer);
  for (const int integer : peer.integers) handWritten.setArg(argument++, integer);

  const auto peerTurn = [&] {
    raw.queue.enqueueWriteBuffer(result, CL_TRUE, 0, output.bytes.size(), output.bytes.data());
    for (int count = 0; count < launchesPerTurn; ++count) {
      raw.queue.enqueueNDRangeKernel(handWritten, cl::NullRange, toNdRange(size),
                                     toNdRange(sidesOf(range, true)));
    }
    raw.queue.enqueueReadBuffer(result, CL_TRUE, 0, output.bytes.size(), output.bytes.data());
    return kernelTimes(takeKernelRuns());
  };
  alternate(state, output, {"kiln", kilnTurn}, {"opencl", peerTurn});
}

void compareWithOpenMp(benchmark::State& state, Kernel& kernel, const Range& range,
                       const Output& output, const std::function<void()>& peer) {
  const Device pool = Device::threadPool();
  kernel.setDevice(pool);
  omp_set_num_threads(pool.getComputeUnits());
  state.SetLabel(describe(sidesOf(range, false)) + " on " + std::to_string(pool.getComputeUnits()) +
                 " threads");
  const auto kilnTurn = [&] { return wallTimes([&] { kernel.execute(range); }); };
  const auto peerTurn = [&] { return wallTimes(peer); };
  alternate(state, output, {"kiln", kilnTurn}, {"openmp", peerTurn});
}

void takeTurns(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(turnCount)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

} // namespace kiln::bench
