// Measures one case: Kiln's first launch, its tuning, and then Kiln and its peers in turns. Results
// are spoilt before each turn and checked after it. The counters are:
//
//   first_us          Kiln's first launch
//   build_ms          the build that it waited for
//   tuning_launches   the launches after the first, until Kiln had finished tuning
//   tuning_s          their wall time, which KILN_SUITE_TUNING_SECONDS limits (20 unless set)
//   unfinished        1 if that limit stopped the tuning
//   kiln_us, PEER_us  the median launch
//   memcpy_us         for a streaming kernel, a copy within the GPU that moves as many bytes
//   speed             the first peer's median over Kiln's: above 1, Kiln is the faster
#pragma once

#include "kiln_runner.hpp"

namespace kiln::bench {

/// A problem and everyone who solves it. The runners refer to the problem.
struct Contest {
  Problem problem;
  KilnRunner kiln{problem};
  std::vector<Peer> peers;
};

struct Size {
  int onGpu, onCpu;
  /// Used when KILN_SUITE_TINY is set, which only shows that the suite works.
  int tiny;
};

/// Registers a benchmark. If it fails, the others still run.
void addCase(const std::string& name, Size size, void (*prepare)(Contest&, int n));

} // namespace kiln::bench
