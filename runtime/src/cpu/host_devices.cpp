#include "cpu/host_devices.hpp"

#include "cpu/item_runner.hpp"
#include "cpu/work_shares.hpp"
#include "support/trace.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

namespace kiln::detail {

namespace {

DeviceInfo* describeHost(const char* name, DeviceKind kind, int threads) {
  const auto memory = std::size_t(sysconf(_SC_PHYS_PAGES)) * std::size_t(sysconf(_SC_PAGESIZE));
  return new DeviceInfo{.name = name,
                        .driver = "",
                        .quirks = "",
                        .kind = kind,
                        .maxGroupSize = 1024,
                        .localMemorySize = std::size_t{64} << 20,
                        .globalMemorySize = memory,
                        .maxAllocationSize = memory,
                        .computeUnits = threads};
}

HostItem describeRange(const Job& job, const Triple& group) {
  HostItem start;
  for (int dim = 0; dim < 3; ++dim) {
    const std::int64_t first = job.range().getOffset(dim);
    const std::int64_t size = job.range().getGlobalSize(dim);
    start.axes[dim] = {.id = Coordinate{first},
                       .firstId = Coordinate{first},
                       .lastId = Coordinate{first + (size - 1)},
                       .size = Coordinate{size},
                       .localSize = Coordinate{group[dim]},
                       .groupCount = Coordinate{size / group[dim]}};
  }
  const auto fitsInt = [](const Axis& axis) {
    return std::in_range<int>(valueOf(axis.firstId)) && std::in_range<int>(valueOf(axis.lastId)) &&
           std::in_range<int>(valueOf(axis.size));
  };
  if (std::ranges::all_of(start.axes, fitsInt)) start.checked = Checked::IdsFitInt;
  if (job.translation() != nullptr) start.checked = Checked::Everything;
  return start;
}

void runPass(const Job& job, const HostItem& start, WorkShares& shares) {
  const bool isNested = ItemRunner::isInsideKernel();
  FirstError error;
  SharedFlags flags(job.floatEnvironment());
  shares.run([&](WorkShares::Cursor cursor) noexcept {
    ItemRunner runner(job, start, isNested, error, flags);
    const auto runShare = [&] {
      while (!error.isSet() && cursor.advance()) runner.runGroups(cursor.begin, cursor.end);
    };
    if (cursor.thread() == 0) {
      flags.runAsOwner(runShare);
    } else {
      flags.run(runShare);
    }
  });
  error.rethrow();
}

} // namespace

DeviceInfo& threadPoolDevice() {
  static DeviceInfo* const device =
      describeHost("thread pool", DeviceKind::ThreadPool, ThreadPool::size());
  return *device;
}

DeviceInfo& sequentialDevice() {
  static DeviceInfo* const device = describeHost("sequential", DeviceKind::Sequential, 1);
  return *device;
}

void runOnHost(const DeviceInfo& device, const Job& job, Profile& profile) {
  const Triple group = job.groupOnHost();
  job.checkGroup(group, device.maxGroupSize, device.name);
  const std::int64_t groups = job.range().getItemCount() / (group[0] * group[1] * group[2]);
  WorkShares shares(groups, usefulThreads(job, device.computeUnits, scalarStepsForThread));
  HostItem start = describeRange(job, group);

  const TimedSpan span(profile.kernelTime, "kernel", job.name(), device.name);
  for (int pass = 0; job.tryStartPass(pass); ++pass) {
    start.pass = Coordinate{pass};
    runPass(job, start, shares);
  }
}

std::string whatItemThrows(const Job& job, const Triple& item, int pass) {
  HostItem start = describeRange(job, {1, 1, 1});
  start.pass = Coordinate{pass};
  for (int dim = 0; dim < 3; ++dim) start.axes[dim].id = Coordinate{item[dim]};
  const FloatScope scope(job.floatEnvironment());
  FirstError unused;
  SharedFlags flags(job.floatEnvironment());
  const ItemRunner runner(job, start, ItemRunner::isInsideKernel(), unused, flags);
  try {
    job.kernel().run();
    return "";
  } catch (const std::exception& exception) {
    return exception.what();
  } catch (...) {
    return "";
  }
}

} // namespace kiln::detail
