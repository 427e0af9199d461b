// Whole programs by the wall clock: in a `Batch`, the same without fusion, with no `Batch`, and in
// CUDA with its best block size. Kiln's three must give the same bits, and CUDA nearly the same.
//
// Under MANAGED every launch is batched. The second and third forms are then on `std::vector`s and
// on `new[]`, in place of `Buffer`s. Under OFFLOAD they are plain OpenMP, with the option and
// without Kiln; their sums round differently.
#include "common/sizes.hpp"
#include "common/turns.hpp"
#include "program.hpp"

#include <kiln/detail/override_fuse.hpp>
#include <kiln/opencl.hpp>

#include <cmath>
#include <cstdlib>
#include <map>
#include <numeric>
#include <stdexcept>

namespace kiln::bench {
namespace {

#ifdef KILN_WITH_OPENMP
constexpr double tolerance = 1e-6;
constexpr std::size_t judgedSide = 1;
#else
constexpr double tolerance = 0;
constexpr std::size_t judgedSide = 0;
#endif

/// Time for the builds in the background, and for the trials.
std::chrono::duration<double> warmUp() {
  const char* const seconds = std::getenv("KILN_WARM_UP_SECONDS");
  return std::chrono::duration<double>(seconds != nullptr ? std::stod(seconds) : 4);
}

void requireClose(const std::vector<double>& got, const std::vector<double>& want, double tolerance,
                  const std::string& who) {
  double error = 0;
  double norm = 0;
  for (std::size_t index = 0; index < want.size(); ++index) {
    error += std::abs(got.at(index) - want[index]);
    norm += std::abs(want[index]);
  }
  if (!(error <= tolerance * norm)) throw std::runtime_error(who + "'s result is wrong");
}

#ifdef KILN_HAVE_CUDA
Side cudaSide(const WholeProgram& program, const std::vector<double>& want) {
  std::map<double, int> blocksByTime;
  program.run(1);
  for (const int threads : {64, 128, 256, 512, 1024}) {
    setCudaBlockSize(threads);
    blocksByTime[program.run(1).time.count()] = threads;
  }
  setCudaBlockSize(blocksByTime.begin()->second);
  return {"cuda", [program, &want] {
            const ProgramRun run = program.run(1);
            requireClose(run.result, want, 1e-3, "CUDA");
            return Seconds{run.time.count()};
          }};
}
#endif

void wholeProgram(benchmark::State& state) {
  const auto index = std::size_t(state.range(0));
  const WholeProgram program = kilnPrograms().at(index);
  state.SetLabel(program.name);
  const int shrink = sizeForDevice(1, 2);
  std::vector<double> want;
  const auto kilnSide = [&](const std::string& name, const WholeProgram& form, bool isBatched,
                            const char* fuse) {
    return Side{name, [&, name, form, isBatched, fuse] {
                  setBatching(isBatched);
                  detail::overrideFuse(fuse);
                  const ProgramRun run = form.run(shrink);
                  if (want.empty()) want = run.result;
                  requireClose(run.result, want, tolerance, name);
                  return Seconds{run.time.count()};
                }};
  };
  std::vector sides{kilnSide("kiln", program, true, "auto"),
#if defined(KILN_WITH_OPENMP)
                    kilnSide("offloaded", offloadedPrograms().at(index), false, "auto"),
                    kilnSide("openmp", openMpPrograms().at(index), false, "auto")
#elif defined(KILN_ON_THE_HEAP)
                    kilnSide("vectors", vectorPrograms().at(index), false, "auto"),
                    kilnSide("new_arrays", newArrayPrograms().at(index), false, "auto")
#else
                    kilnSide("unfused", program, true, "off"),
                    kilnSide("unbatched", program, false, "off")
#endif
  };
#ifdef KILN_WITH_OPENMP
  // A GPU's threads would slow it down.
  if (shrink == 1) sides.pop_back();
#endif
  for (const auto end = std::chrono::steady_clock::now() + warmUp();
       std::chrono::steady_clock::now() < end;) {
    for (const Side& side : sides) side.turn();
  }
#ifdef KILN_HAVE_CUDA
  if (shrink == 1 && hasCudaDevice()) sides.push_back(cudaSide(cudaPrograms().at(index), want));
#endif
  const Seconds medians = rotate(state, sides);
  state.counters["speed/" + sides.back().name] = medians.back() / medians[judgedSide];
}

/// With Kiln's settings as the environment gives them. Run it in a process of its own, to see what
/// a program pays before anything is tuned or fused. Its result is for comparing such runs.
void firstRun(benchmark::State& state) {
  const WholeProgram program = kilnPrograms().at(std::size_t(state.range(0)));
  state.SetLabel(program.name);
  if (getDefaultDevice().isOpenCL()) opencl::getContext(getDefaultDevice());
  for ([[maybe_unused]] auto iteration : state) {
    const ProgramRun run = program.run(sizeForDevice(1, 2));
    state.SetIterationTime(run.time.count());
    state.counters["checksum"] = std::reduce(run.result.begin(), run.result.end());
  }
}

void configure(benchmark::internal::Benchmark* benchmark) {
  benchmark->DenseRange(0, 5)->UseManualTime()->Unit(benchmark::kMillisecond);
}
BENCHMARK(firstRun)->Apply(configure)->Iterations(1);
BENCHMARK(wholeProgram)->Apply(configure)->Iterations(7);

} // namespace
} // namespace kiln::bench
