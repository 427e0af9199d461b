#include "tune/device_race.hpp"

#include "opencl/disk_cache.hpp"
#include "opencl/program.hpp"
#include "plan/layout.hpp"
#include "support/log.hpp"
#include "support/process.hpp"
#include "tune/size_class.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <utility>

namespace kiln::detail {

namespace {

/// The first launch may move `Buffer`s or start threads, and any may meet noise.
constexpr std::size_t launchesPerTrial = 3;
/// After two launches, a device this much slower than another gets no third.
constexpr double outpacedRatio = 3;
/// A device that fails sits out this many launches, and twice as many after each further failure.
constexpr std::size_t shortestRest = 16;

// In the disk cache, in place of a time.
constexpr std::int64_t notMeasured = 0;
constexpr std::int64_t outclassed = -1;

double secondsIn(std::chrono::nanoseconds time) {
  return std::chrono::duration<double>(time).count();
}

/// A GPU that is busy with enough items for long enough is not beaten by a CPU, on which one trial
/// could take a thousand times as long.
bool outclassesCpus(const Profile& profile, double seconds, std::int64_t items) {
  const double computing = secondsIn(profile.kernelTime);
  return profile.device.getKind() == DeviceKind::Gpu && items >= 4096 && computing > 500e-6 &&
         computing > seconds / 4;
}

struct Races {
  std::mutex mutex;
  std::map<std::tuple<const void*, SizeClass, int>, DeviceRace> byLaunch;
};

} // namespace

double DeviceRace::Runner::seconds() const {
  return isOut() || times.empty() ? INFINITY : std::ranges::min(times);
}

DeviceRace::DeviceRace(std::span<DeviceInfo* const> devices, std::string name,
                       std::string recordKey)
    : name_(std::move(name)), recordKey_(std::move(recordKey)) {
  std::istringstream record(DiskCache::configured().load(recordKey_).value_or(""));
  for (DeviceInfo* device : devices) {
    Runner& runner = runners_.emplace_back(Runner{device});
    if (std::int64_t nanoseconds = 0; record >> nanoseconds && nanoseconds != notMeasured) {
      runner.isOutclassed = nanoseconds == outclassed;
      if (!runner.isOutclassed) runner.times.assign(launchesPerTrial, double(nanoseconds) / 1e9);
    }
  }
}

DeviceRace& DeviceRace::of(const Job& job, std::span<DeviceInfo* const> devices) {
  const KernelDescriptor& kernel = *job.translation();
  const SizeClass size = sizeClassOf(toSides(job.size()));
  const int passes = roundedLogarithm(std::size_t(job.passes()));
  auto& races = perProcess<Races>();
  const std::lock_guard lock(races.mutex);
  const std::tuple launch{identityOf(kernel), size, passes};
  if (const auto known = races.byLaunch.find(launch); known != races.byLaunch.end())
    return known->second;
  std::string key = concat("fastest device\n", toText(size), " ", passes, "\n");
  for (const DeviceInfo* device : devices)
    key += concat(device->name, " ", device->driver, " ", device->computeUnits, "\n");
  key += preferredVariant(kernel).source;
  return races.byLaunch.try_emplace(launch, devices, job.name(), std::move(key)).first->second;
}

DeviceRace::Runner& DeviceRace::fastest() {
  // If every device has failed, the last one says why.
  return *std::min_element(
      runners_.rbegin(), runners_.rend(),
      [](const Runner& left, const Runner& right) { return left.seconds() < right.seconds(); });
}

DeviceRace::Runner* DeviceRace::untried() {
  const double best = fastest().seconds();
  const auto found = std::ranges::find_if(runners_, [&](const Runner& runner) {
    const std::size_t needed = launchesPerTrial - (runner.seconds() > outpacedRatio * best ? 1 : 0);
    return !runner.isOut() && runner.times.size() < needed;
  });
  return found != runners_.end() ? &*found : nullptr;
}

DeviceInfo& DeviceRace::next() {
  const std::lock_guard lock(mutex_);
  for (Runner& each : runners_) each.restLeft -= each.restLeft != 0 ? 1 : 0;
  const Runner* const runner = untried();
  return *(runner != nullptr ? runner : &fastest())->device;
}

bool DeviceRace::record(const DeviceInfo& asked, const Profile& profile, double seconds,
                        std::int64_t items) {
  const std::lock_guard lock(mutex_);
  Runner& runner = *std::ranges::find(runners_, &asked, &Runner::device);
  if (&DeviceInfo::of(profile.device) != &asked) {
    runner.times.clear();
    runner.restLeft = runner.restLength = std::max(2 * runner.restLength, shortestRest);
    // It was the reason not to try them.
    for (Runner& other : runners_) other.isOutclassed = false;
  } else {
    if (std::exchange(runner.restLength, 0) != 0) announced_ = nullptr;
    seconds -= secondsIn(profile.compileTime);
    if (runner.times.size() == launchesPerTrial) runner.times.erase(runner.times.begin());
    runner.times.push_back(seconds);
  }
  if (runner.times.size() == launchesPerTrial && outclassesCpus(profile, seconds, items)) {
    for (Runner& other : runners_)
      other.isOutclassed |= other.device->kind >= DeviceKind::Cpu && other.times.empty();
  }
  if (untried() != nullptr) return true;
  announce();
  return false;
}

void DeviceRace::announce() {
  const Runner& winner = fastest();
  if (std::exchange(announced_, winner.device) == winner.device) return;
  logDebug("'", name_, "' is fastest on ", winner.device->name, " at this size");
  std::string record;
  for (const Runner& each : runners_) {
    record += concat(each.isOutclassed    ? outclassed
                     : each.times.empty() ? notMeasured
                                          : std::int64_t(std::ranges::min(each.times) * 1e9),
                     " ");
  }
  DiskCache::configured().store(recordKey_, record);
}

} // namespace kiln::detail
