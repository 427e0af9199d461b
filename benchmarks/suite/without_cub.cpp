// Stands in for cub_runner.cu, which is slow to build.
#include "cuda_peers.hpp"

std::unique_ptr<kiln::bench::Runner> kiln::bench::makeCubRunner(const Problem&) { return nullptr; }
