// Measures a Kiln kernel beside the same algorithm written another way.
//
// The two take turns, so that both meet the same noise, and the output is spoilt before each turn
// and checked after it. The counters are the median launch of each, and `speed`, which is the
// peer's median over Kiln's: above 1, Kiln is the faster.
#pragma once

#include "common/sizes.hpp"

#include <kiln/kiln.hpp>

#include <benchmark/benchmark.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace kiln::bench {

/// What a kernel writes, all of which it must overwrite.
struct Output {
  std::span<std::byte> bytes;
  std::function<bool()> isCorrect;
};

/// A kernel named `peer`. Its parameters are the inputs, the output and the integers, in order.
struct HandWritten {
  std::string source;
  std::vector<std::span<const float>> inputs;
  std::vector<int> integers;
};

/// Kernel time on the default device. The peer gets the range's group, or else the driver's choice.
void compareWithOpenCl(benchmark::State& state, Kernel& kernel, const Range& range,
                       const Output& output, const HandWritten& peer);

/// Wall time on the thread pool. OpenMP gets as many threads as the pool has.
void compareWithOpenMp(benchmark::State& state, Kernel& kernel, const Range& range,
                       const Output& output, const std::function<void()>& peer);

/// To `Apply` to each benchmark.
void takeTurns(benchmark::internal::Benchmark* benchmark);

} // namespace kiln::bench
