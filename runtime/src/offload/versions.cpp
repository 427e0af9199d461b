// Decides whether offloaded code runs as kernels or as the original, and runs the kernels.
#include <kiln/detail/offload_runtime.hpp>

#include "cpu/item_runner.hpp"
#include "cpu/thread_pool.hpp"
#include "heap/heap_pager.hpp"
#include "launch/device_choice.hpp"
#include "offload/program_race.hpp"
#include "plan/leeway.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

#include <cmath>
#include <cstdlib>
#include <map>
#include <mutex>

namespace kiln::detail {

namespace {

/// In operations: about what a few cores do while one launch is made.
constexpr double leastWork = 1 << 16;
/// For one core, generously.
constexpr double operationsForSecond = 5e9;
/// Rough costs on a discrete GPU. They only decide whether to measure.
constexpr double secondsForLaunch = 10e-6;
constexpr double secondsForFault = 100e-6;
constexpr double secondsForByte = 1 / 5e9;

/// One place in the program, for sizes within a factor of two.
struct Record {
  LoopRace race;
  ProgramRace::Entrant entrant;
  /// For a short loop: whether its latest execution found no data on a device.
  bool findsDataOnHost = true;
};

struct Versions {
  std::mutex mutex;
  std::map<std::pair<const void*, int>, Record> records;
  ProgramRace race{operationsForSecond * ThreadPool::size()};
  std::uint64_t requestsCharged = 0;
};

enum class Memory : std::uint8_t { NoDevice, Shared, Separate };

Memory memoryOfDevice() {
  try {
    return defaultDevice().sharesHostMemory ? Memory::Shared : Memory::Separate;
  } catch (const DeviceError& error) {
    static std::atomic_flag hasWarned;
    if (!hasWarned.test_and_set()) logWarning("nothing is offloaded: ", error.what());
    return Memory::NoDevice;
  }
}

double secondsNow() {
  return std::chrono::duration<double>(steadyNow().time_since_epoch()).count();
}

bool isShort(double work) {
  return work != 0 && work < leastWork && settings().offload != OffloadSetting::Always;
}

} // namespace

void chooseVersion(KilnChoice& choice, const void* place, double work) noexcept {
  if (settings().offload == OffloadSetting::Off || isExiting() || ItemRunner::isInsideKernel())
    return;
  choice.kilnIsShort = isShort(work);
  choice.kilnFetches = HeapPager::requestsServed();
  // So a program of short loops never opens a device.
  if (choice.kilnIsShort && choice.kilnFetches == 0) return;
  const Memory memory = memoryOfDevice();
  choice.kilnIsKernel = memory != Memory::NoDevice;
  if (!choice.kilnIsKernel || settings().offload == OffloadSetting::Always) return;

  auto& versions = perProcess<Versions>();
  const std::lock_guard lock(versions.mutex);
  choice.kilnWork = std::max(work, 1.0);
  Record& record = versions.records[{place, std::ilogb(choice.kilnWork)}];
  if (choice.kilnIsShort) choice.kilnRecord = &record;
  if (choice.kilnIsShort && record.findsDataOnHost) {
    choice.kilnIsKernel = false;
  } else if (memory == Memory::Shared) {
    const LoopRace::Turn turn = record.race.next();
    choice.kilnIsKernel = turn.version == Version::Kernel;
    if (turn.isTimed) {
      choice.kilnRecord = &record;
      choice.kilnStart = secondsNow();
    }
  } else {
    choice.kilnIsInProgramRace = true;
    const std::uint64_t earlier = std::exchange(versions.requestsCharged, choice.kilnFetches);
    if (choice.kilnFetches > earlier)
      versions.race.addOverhead(double(choice.kilnFetches - earlier) * secondsForFault);
    choice.kilnIsKernel =
        versions.race.next(record.entrant, choice.kilnWork, secondsNow()) == Version::Kernel;
  }
}

void endVersion(const KilnChoice& choice) noexcept {
  const double end = choice.kilnStart != 0 ? secondsNow() : 0;
  const std::lock_guard lock(perProcess<Versions>().mutex);
  Record& record = *static_cast<Record*>(choice.kilnRecord);
  if (choice.kilnStart != 0) {
    record.race.record(choice.kilnIsKernel ? Version::Kernel : Version::Original,
                       end - choice.kilnStart, choice.kilnWork, choice.kilnPlanning);
  }
  if (choice.kilnIsShort) {
    record.findsDataOnHost =
        !choice.kilnUsedDevice && HeapPager::requestsServed() == choice.kilnFetches;
  }
}

void limitParallelism(long long items) noexcept {
  // A core of the host is worth some tens of a GPU's threads.
  constexpr long long fewestForDevice = 512;
  Leeway::current()->prefersHost =
      items < fewestForDevice && settings().offload != OffloadSetting::Always;
}

void runOffloaded(KilnChoice& choice, double work, const Team& team, void (*launch)(void* context),
                  void* context) noexcept {
  Leeway leeway(isShort(work));
  try {
    const ThreadPool::Substitute threads(team);
    launch(context);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kiln: error: %s\n", error.what());
    std::abort();
  }
  choice.kilnUsedDevice |= leeway.deviceLaunches != 0;
  const double planning = std::chrono::duration<double>(leeway.planningTime).count();
  choice.kilnPlanning += planning;
  if (!choice.kilnIsInProgramRace) return;
  auto& versions = perProcess<Versions>();
  const std::lock_guard lock(versions.mutex);
  versions.race.addOverhead(planning + leeway.deviceLaunches * secondsForLaunch +
                            double(leeway.bytesMoved) * secondsForByte);
}

} // namespace kiln::detail
