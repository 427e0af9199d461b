// The peers of the thread pool.
#pragma once

#include "cpu_builds.hpp"
#include "runner.hpp"

#include <any>

namespace kiln::bench {

/// The body under `omp parallel for` and `omp simd`, in whichever build and schedule is the fastest
/// in a trial. Null if this program has no build with such math.
std::unique_ptr<Runner> makeOpenMpRunner(const std::any& body, const Problem& problem,
                                         FloatMath math);

/// The problem of `Histogram` as an OpenMP array reduction, which needs no atomics.
std::unique_ptr<Runner> makeReductionRunner(const Problem& problem);

} // namespace kiln::bench
