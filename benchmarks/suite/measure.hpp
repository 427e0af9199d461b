// Measures one case: Kiln's first launches, its tuning, and then Kiln and its peers in turns.
// Results are spoilt before each turn and checked after it. The counters are:
//
//   build_ms          the build that Kiln's first launch waited for
//   untuned_us        its third launch, when the data is resident and nothing is tuned yet
//   tuning_launches   the launches after that, until Kiln had finished tuning
//   tuning_s          their wall time
//   unfinished        1 if `tuningLimit()` stopped the tuning
//   kiln_us, PEER_us  the median launch
//   memcpy_us         for a streaming kernel, a copy within the GPU that moves as many bytes
//
// The label holds `n`, `range`, and each side's arrangement under its name, as `key=value` words.
#pragma once

#include "kiln_runner.hpp"

namespace kiln::bench {

/// A problem and everyone who solves it. The runners refer to the problem.
struct Contest {
  Problem problem;
  KilnRunner kiln{problem};
  std::vector<Peer> peers;

  /// Skips a null runner, which stands for a peer that this program or machine lacks.
  void addPeer(std::string name, std::unique_ptr<Runner> runner);
};

struct Size {
  int onGpu, onCpu;
  /// Used if `isTiny()`.
  int tiny;
};

/// Registers a benchmark. If it fails, the others still run.
void addCase(const std::string& name, Size size, void (*prepare)(Contest&, int n));

} // namespace kiln::bench
