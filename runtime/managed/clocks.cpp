// Reading a clock first completes the thread's launches, so that a program's timers stay true.
// `std::chrono`, `omp_get_wtime` and `MPI_Wtime` all come through these.
#include "clocks.hpp"

#include "interpose.hpp"
#include "state.hpp"

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>

#include <cerrno>
#include <utility>

namespace kiln::detail {

namespace {

void finishLaunches() {
  HeapThread& thread = heapThread;
  if (thread.beforeClock == nullptr || thread.ownDepth != 0 || thread.isInAllocator) return;
  const int error = errno;
  std::exchange(thread.beforeClock, nullptr)();
  errno = error;
}

} // namespace

KILN_BEFORE(int, clock_gettime, (clockid_t clock, timespec* now), (clock, now), finishLaunches())
KILN_BEFORE(int, gettimeofday, (timeval * now, void* zone), (now, zone), finishLaunches())
KILN_BEFORE(int, timespec_get, (timespec * now, int base), (now, base), finishLaunches())
KILN_BEFORE(std::time_t, time, (std::time_t* now), (now), finishLaunches())
KILN_BEFORE(std::clock_t, clock, (), (), finishLaunches())
KILN_BEFORE(std::clock_t, times, (tms * used), (used), finishLaunches())
KILN_BEFORE(int, getrusage, (int who, rusage* used), (who, used), finishLaunches())

std::timespec readClockAtOnce() noexcept {
  std::timespec now{};
  KILN_NEXT(clock_gettime)(CLOCK_MONOTONIC, &now);
  return now;
}

} // namespace kiln::detail
