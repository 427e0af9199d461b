#pragma once

#include "cpu/simd_choice.hpp"
#include "plan/job.hpp"

#include <vector>

namespace kiln::detail {

/// One pass of a launch in SIMD lanes, which can run after its call has returned. Its kernel uses
/// no groups, cannot fail, and keeps no copy of an accumulated array.
struct LaneLaunch {
  const char* name;
  LoadedProgram program;
  Triple size;
  FloatEnvironment environment;
  int threads;
  /// As in `SimdCall`.
  bool streams;
  std::vector<std::uint64_t> arguments;
};

void runAlone(const LaneLaunch& launch);

/// Takes each tile of their common range through all the launches in turn, so no item may depend on
/// another. `bytes` is the size of all their arrays.
void runInTiles(std::span<const LaneLaunch> launches, std::size_t bytes);

/// Stores that pass the caches are not ordered by anything less.
inline void finishStreaming() noexcept {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}

} // namespace kiln::detail
