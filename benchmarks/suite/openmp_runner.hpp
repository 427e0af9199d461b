// The peer of the thread pool.
#pragma once

#include "runner.hpp"

namespace kiln::bench {

/// The body under `omp parallel for` and `omp simd`, built for this very processor, with whichever
/// of a static and a dynamic schedule is the faster in a trial.
template <class Body>
std::unique_ptr<Runner> makeOpenMpRunner(const Body& body, const Problem& problem);

} // namespace kiln::bench
