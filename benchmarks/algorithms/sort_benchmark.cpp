// The sorts and `copyIf` on resident 32-bit keys, beside CUB on an NVIDIA GPU, and the standard's
// parallel algorithms with TBB on a CPU. Every result is compared with the standard library's.
#include "common/sizes.hpp"
#include "cuda_peers.hpp"
#include "cuda_sort_peers.hpp"
#include "sides.hpp"

#include <kiln/kiln.hpp>

#include <algorithm>
#include <execution>
#include <memory>
#include <numeric>

namespace kiln::bench {
namespace {

using Keys = std::vector<unsigned>;

constexpr int calls = 3;
constexpr auto isLess = [](unsigned a, unsigned b) { return a < b; };
constexpr auto isOdd = [](unsigned key) { return key % 2 == 1; };

/// A descending ramp's digits are spread so evenly that a radix sort's streams of stores share
/// cache sets, and a comparison sort's branches are all predicted.
enum class Input : std::uint8_t { Random, Ramp };

Keys makeKeys(Input input) {
  Keys keys(sizeForDevice(1 << 27, 1 << 23));
  if (input == Input::Random) {
    std::ranges::generate(keys, Random{42});
  } else {
    std::iota(keys.rbegin(), keys.rend(), 0);
  }
  return keys;
}

#ifdef KILN_HAVE_CUDA
void addCub(std::vector<Side>& sides, void (CudaKeys::*work)(), const Keys& input,
            const Keys& expected) {
  if (isOnCpu() || !hasCudaDevice()) return;
  const auto cuda = std::make_shared<CudaKeys>(input);
  sides.push_back(side(
      "cub", [=] { ((*cuda).*work)(); }, [cuda, &expected] { return cuda->result() == expected; },
      [=] { cuda->restore(); }, calls));
}
#endif

template <class Less>
void sortKeys(benchmark::State& state, Input kind, Less less) {
  const Keys input = makeKeys(kind);
  Keys expected = input;
  std::sort(std::execution::par, expected.begin(), expected.end());
  const Buffer<unsigned> given(input), keys(input.size());
  std::vector sides{side(
      "kiln", [&] { kiln::sort(keys, less); },
      [&] { return std::ranges::equal(keys.read(), expected); },
      [&] { parallelFor(keys.size(), [=](int i) { keys[i] = given[i]; }); }, calls)};
  Keys onHost;
  if (isOnCpu()) {
    sides.push_back(side(
        "tbb", [&] { std::sort(std::execution::par, onHost.begin(), onHost.end(), less); },
        [&] { return onHost == expected; }, [&] { onHost = input; }, calls));
  }
#ifdef KILN_HAVE_CUDA
  addCub(sides, std::is_same_v<Less, std::less<>> ? &CudaKeys::radixSort : &CudaKeys::mergeSort,
         input, expected);
#endif
  compare(state, sides);
}

void sortNumbers(benchmark::State& state, Input kind) { sortKeys(state, kind, std::less<>()); }
void sortByComparison(benchmark::State& state, Input kind) { sortKeys(state, kind, isLess); }

void copyHalf(benchmark::State& state) {
  const Keys input = makeKeys(Input::Random);
  Keys expected;
  std::ranges::copy_if(input, std::back_inserter(expected), isOdd);
  const Buffer<unsigned> in(input), out(input.size());
  std::size_t kept = 0;
  std::vector sides{side(
      "kiln", [&] { kept = copyIf(in, out, isOdd); },
      [&] { return std::ranges::equal(out.read(0, kept), expected); }, [&] { out.fill(0); })};
  Keys onHost;
  const auto withTbb = [&] {
    const auto end =
        std::copy_if(std::execution::par, input.begin(), input.end(), onHost.begin(), isOdd);
    onHost.erase(end, onHost.end());
  };
  if (isOnCpu()) {
    sides.push_back(side(
        "tbb", withTbb, [&] { return onHost == expected; },
        [&] { onHost.assign(input.size(), 0); }));
  }
#ifdef KILN_HAVE_CUDA
  addCub(sides, &CudaKeys::copyOdd, input, expected);
#endif
  compare(state, sides);
}

void inTurns(benchmark::internal::Benchmark* each) {
  each->Iterations(3)->UseManualTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(sortNumbers, random, Input::Random)->Apply(inTurns);
BENCHMARK_CAPTURE(sortNumbers, ramp, Input::Ramp)->Apply(inTurns);
BENCHMARK_CAPTURE(sortByComparison, random, Input::Random)->Apply(inTurns);
BENCHMARK_CAPTURE(sortByComparison, ramp, Input::Ramp)->Apply(inTurns);
BENCHMARK(copyHalf)->Apply(inTurns);

} // namespace
} // namespace kiln::bench
