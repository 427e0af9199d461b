#include "cpu/host_devices.hpp"

#include "cpu/item_runner.hpp"
#include "cpu/thread_pool.hpp"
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
                        .kind = kind,
                        .maxGroupSize = 1024,
                        .localMemorySize = std::size_t{64} << 20,
                        .globalMemorySize = memory,
                        .maxAllocationSize = memory,
                        .computeUnits = threads};
}

/// One thread's part of the groups. It starts there, so that a launch in a loop finds its data in
/// the same cache as before, and then helps with the others' parts.
class alignas(128) Share {
public:
  void reset(std::int64_t begin, std::int64_t end) noexcept {
    next_.store(begin, std::memory_order_relaxed);
    end_ = end;
    largestChunk_ = std::max<std::int64_t>((end - begin) / 16, 1);
  }

  /// Chunks shrink towards the end, so that the threads finish together.
  bool take(std::int64_t& begin, std::int64_t& end) noexcept {
    begin = next_.load(std::memory_order_relaxed);
    do {
      if (begin >= end_) return false;
      std::int64_t size = std::clamp((end_ - begin) / 2, (largestChunk_ + 7) / 8, largestChunk_);
      if (size > wholeVectors) size -= size % wholeVectors;
      end = begin + std::min(size, end_ - begin);
    } while (!next_.compare_exchange_weak(begin, end, std::memory_order_relaxed));
    return true;
  }

private:
  static constexpr std::int64_t wholeVectors = 64;

  std::atomic<std::int64_t> next_{0};
  std::int64_t end_ = 0;
  std::int64_t largestChunk_ = 1;
};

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

void runPass(const Job& job, const HostItem& start, std::int64_t groups, std::span<Share> shares) {
  const bool isNested = ItemRunner::isInsideKernel();
  FirstError error;
  if (shares.empty()) {
    ItemRunner(job, start, isNested, error).runGroups(0, groups);
    return error.rethrow();
  }

  const std::int64_t threads = std::ssize(shares);
  const auto boundary = [&](std::int64_t index) {
    return groups / threads * index + std::min(index, groups % threads);
  };
  for (std::int64_t index = 0; index < threads; ++index) {
    shares[index].reset(boundary(index), boundary(index + 1));
  }
  ThreadPool::run(int(threads), [&](int own) noexcept {
    ItemRunner runner(job, start, isNested, error);
    for (std::int64_t step = 0; step < threads; ++step) {
      Share& share = shares[(own + step) % threads];
      for (std::int64_t begin = 0, end = 0; !error.isSet() && share.take(begin, end);) {
        runner.runGroups(begin, end);
      }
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
  const Triple group = job.givenGroup()[0] != 0 ? job.givenGroup() : Triple{1, 1, 1};
  job.checkGroup(group, device.maxGroupSize, device.name);
  const std::int64_t groups = job.range().getItemCount() / (group[0] * group[1] * group[2]);
  const std::int64_t threads = std::min<std::int64_t>(device.computeUnits, groups);
  std::vector<Share> shares(threads > 1 ? std::size_t(threads) : 0);
  HostItem start = describeRange(job, group);

  const TimedSpan span(profile.kernelTime, "kernel", job.name(), device.name);
  for (int pass = 0; pass < job.passes() && (pass == 0 || !job.isCancelled()); ++pass) {
    job.startPass(pass);
    start.pass = Coordinate{pass};
    runPass(job, start, groups, shares);
  }
}

} // namespace kiln::detail
