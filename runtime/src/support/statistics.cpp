#include "support/statistics.hpp"

#include "support/code_names.hpp"
#include "support/device_info.hpp"
#include "support/managed_heap.hpp"
#include "support/process.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstdio>
#include <map>
#include <mutex>
#include <vector>

namespace kiln::detail {

namespace {

using Names = std::pair<std::string, std::string>;
using Row = std::vector<std::string>;

struct Statistics {
  struct Fetches {
    std::size_t count = 0;
    std::size_t bytes = 0;
  };
  std::mutex mutex;
  std::map<Names, Usage> kernels;
  std::map<Names, Fetches> fetches;
};

constinit std::atomic<bool> hasStatistics{false};

/// The first two columns hold names, and the rest numbers.
std::string tabulate(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const Row& row : rows) {
    text += "kiln:";
    for (std::size_t column = 0; column < widths.size(); ++column) {
      const std::string padding(widths[column] - row[column].size(), ' ');
      text += column < 2 ? concat("  ", row[column], padding) : concat("  ", padding, row[column]);
    }
    text += '\n';
  }
  return text;
}

/// The entries, from the largest `key` down.
template <class Value, class Key>
std::vector<std::pair<Names, Value>> ranked(const std::map<Names, Value>& entries,
                                            Key Value::* key) {
  std::vector<std::pair<Names, Value>> list(entries.begin(), entries.end());
  std::ranges::stable_sort(list, std::greater(),
                           [&](const auto& each) { return each.second.*key; });
  return list;
}

/// After the program's static destructors, which may launch.
[[gnu::destructor]] void printStatistics() {
  if (!hasStatistics) return;
  auto& statistics = perProcess<Statistics>();
  const std::lock_guard lock(statistics.mutex);
  std::vector<Row> kernels{
      {"kernel", "device", "launches", "fused", "time (us)", "bytes up", "bytes down"}};
  for (const auto& [names, usage] : ranked(statistics.kernels, &Usage::time)) {
    kernels.push_back({names.first, names.second, concat(usage.launches), concat(usage.fused),
                       concat(usage.time.count() / 1000), concat(usage.bytesToDevice),
                       concat(usage.bytesFromDevice)});
  }
  std::vector<Row> fetches{{"host access", "last written as", "count", "bytes down"}};
  std::map<Names, Statistics::Fetches> described;
  for (const auto& [names, own] : statistics.fetches) {
    Statistics::Fetches& total = described[{describeLabel(names.first), names.second}];
    total.count += own.count;
    total.bytes += own.bytes;
  }
  for (const auto& [names, total] : ranked(described, &Statistics::Fetches::bytes))
    fetches.push_back({names.first, names.second, concat(total.count), concat(total.bytes)});
  for (const std::vector<Row>* rows : {&kernels, &fetches}) {
    if (rows->size() > 1) std::fputs(tabulate(*rows).c_str(), stderr);
  }
}

} // namespace

void countUsage(std::string_view kernel, std::string_view device, const Usage& usage) {
  if (!settings().printsStatistics) return;
  const OwnWork own;
  auto& statistics = perProcess<Statistics>();
  const std::lock_guard lock(statistics.mutex);
  Usage& total = statistics.kernels[Names(kernel, device)];
  total.launches += usage.launches;
  total.fused += usage.fused;
  total.time += usage.time;
  total.bytesToDevice += usage.bytesToDevice;
  total.bytesFromDevice += usage.bytesFromDevice;
  hasStatistics = true;
}

void countLaunch(std::string_view kernel, const Profile& profile) {
  if (!settings().printsStatistics) return;
  countUsage(kernel, DeviceInfo::of(profile.device).name,
             {1, 0, profile.kernelTime, profile.bytesToDevice, profile.bytesFromDevice});
}

void countFetch(std::string_view call, std::string_view array, std::size_t bytes) {
  if (!settings().printsStatistics || bytes == 0) return;
  auto& statistics = perProcess<Statistics>();
  const std::lock_guard lock(statistics.mutex);
  Statistics::Fetches& total = statistics.fetches[Names(call, array)];
  ++total.count;
  total.bytes += bytes;
  hasStatistics = true;
}

} // namespace kiln::detail
