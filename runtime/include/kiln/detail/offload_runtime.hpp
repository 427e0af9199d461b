// The library's part of OFFLOAD.
#pragma once

#include <kiln/detail/export.hpp>
#include <kiln/detail/offload_turn.hpp>
#include <kiln/kernel.hpp>

namespace kiln::detail {

/// Threads that the program has already. Work for the thread pool runs on them, so that two sets of
/// spinning threads do not compete for the cores.
struct Team {
  int size = 0;
  /// All that the program may use. Its runtime may have bound this thread to one of them.
  int processors = 0;
  /// Calls `work(context, n)` on each thread n, of which this one is 0.
  void (*run)(int size, void (*work)(void* context, int index), void* context) = nullptr;
};

/// `place` is any address of the code's own.
KILN_API void chooseVersion(KilnChoice& choice, const void* place, double work) noexcept;
KILN_API void endVersion(const KilnChoice& choice) noexcept;
/// Calls `launch(context)`. The original could not have thrown, so any error ends the process.
KILN_API void runOffloaded(KilnChoice& choice, double work, const Team& team,
                           void (*launch)(void* context), void* context) noexcept;

/// Within that call: the launches that follow have only so many items, each of them long.
KILN_API void limitParallelism(long long items) noexcept;

/// Whether it is certain that no item accesses what another writes, where their ids differ only in
/// the first `innerDims` dimensions. `Buffer`s that are empty do not count.
KILN_API bool areItemsIndependent(Kernel& kernel, const Range& range, int innerDims);

} // namespace kiln::detail
