#include "tune/cost_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kiln::detail {

namespace {

// A GPU's overheads, which were fitted to the same times as `UnitRates`.
constexpr double instructionsPerThread = 75;
constexpr double instructionsPerLoad = 5;
constexpr double cyclesPerThread = 2200;
constexpr double cyclesPerWait = 100;
constexpr double cyclesPerLoadedLine = 1.25;
constexpr double cyclesPerStoredLine = 2;
constexpr double cyclesPerStoredSector = 2;
constexpr double cyclesPerBarrier = 40;
/// A thread that streams its data waits this long for about each so many bytes, or more.
constexpr double cyclesPerMiss = 500;
constexpr double bytesPerMiss = 64;
/// What a compute unit has for all its groups, as a multiple of what one may take.
constexpr double localMemoryShares = 4;
/// For each doubling of a block: more of the range is edge, and the last groups finish later.
constexpr double sizePenalty = 0.11;
constexpr double stagedSizePenalty = 0.01;
/// For each halving of a warp's width.
constexpr double narrownessPenalty = 0.02;

/// The limits overlap, but not wholly.
double combined(std::initializer_list<double> limits) {
  double sum = 0;
  for (const double limit : limits) sum += std::pow(limit, 4);
  return std::pow(sum, 0.25);
}

/// The warps that the busiest compute unit runs, and how many of them it holds at once.
struct Occupancy {
  double warps;
  double resident;
  /// Above 1 if registers spill.
  double slowdown;
};

Occupancy occupancyOf(const ClDevice& device, const Effort& effort, const ModelLaunch& launch) {
  const UnitRates& rates = device.traits.rates;
  const auto warpWidth = double(device.traits.warpWidth);
  const double group = launch.groupThreads != 0 ? launch.groupThreads : warpWidth;
  const double warpsInGroup = std::ceil(group / warpWidth);
  const double warps = std::ceil(launch.threads / group / device.computeUnits) * warpsInGroup;
  const double registers = registersOf(effort);
  const double mostRegisters = std::min(rates.mostRegisters, rates.registersPerLane / warpsInGroup);
  double resident = std::min(
      {rates.mostWarps, rates.registersPerLane / std::min(registers, mostRegisters), warps});
  if (launch.groupThreads != 0) {
    const double groups = localMemoryShares * double(device.localMemorySize) /
                          double(std::max<std::size_t>(effort.localBytes, 1));
    resident = std::min(resident, std::min(groups, rates.mostWarps / 2) * warpsInGroup);
  }
  return {warps, resident, std::max(1.0, registers / mostRegisters)};
}

bool canHaveWidth(const ModelLaunch& launch, std::size_t width) {
  if (!launch.hasRows) return width == warpWidths.front();
  return launch.groupWidth == 0 || width == std::clamp(std::bit_ceil(launch.groupWidth),
                                                       warpWidths.back(), warpWidths.front());
}

Prediction predictOnGpu(const ClDevice& device, const Effort& effort, const ModelLaunch& launch) {
  const UnitRates& rates = device.traits.rates;
  const auto [warps, resident, slowdown] = occupancyOf(device, effort, launch);
  const double issuing =
      warps * (instructionsPerThread + effort.instructions + instructionsPerLoad * effort.loads) /
      rates.instructionsPerCycle * slowdown;
  const double waiting = warps / resident *
                         (cyclesPerThread + effort.instructions + cyclesPerWait * effort.waits +
                          cyclesPerBarrier * effort.barriers);
  const double missing =
      cyclesPerMiss * std::min(effort.waits, launch.bytes / launch.threads / bytesPerMiss);
  const double streaming = launch.bytes / device.computeUnits / rates.bytesPerCycle;
  const double penalty = launch.isStaged ? stagedSizePenalty : sizePenalty;
  const double modelWarps = warps * double(device.traits.warpWidth) / warpWidths[0];

  Prediction best{INFINITY, warpWidths[0]};
  for (std::size_t index = 0; index < warpWidths.size(); ++index) {
    if (!canHaveWidth(launch, warpWidths[index])) continue;
    const Effort::Traffic& traffic = effort.traffic[index];
    const double caching = modelWarps * (cyclesPerLoadedLine * traffic.loaded +
                                         cyclesPerStoredLine * traffic.stored + traffic.local);
    const double storing = modelWarps * cyclesPerStoredSector * traffic.storedSectors;
    const double seconds = combined({issuing, waiting, missing, streaming, caching, storing}) /
                           rates.cyclesPerSecond *
                           (1 + penalty * std::log2((1 + launch.itemsPerThread) / 2)) *
                           (1 + narrownessPenalty * double(index));
    if (seconds < best.seconds) best = {seconds, warpWidths[index]};
  }
  return best;
}

/// The driver makes vectors of its own from plain items, so merging must save a good deal.
double secondsOnCpu(const DeviceInfo& device, const Effort& effort, const ModelLaunch& launch) {
  constexpr double instructionsPerSecond = 6e9;
  constexpr double registers = 64;
  return launch.threads * (effort.instructions + 2 * effort.loads) / device.computeUnits /
         instructionsPerSecond * (1 + effort.registers / registers) *
         (launch.itemsPerThread > 1 ? 1.5 : 1);
}

} // namespace

double registersOf(const Effort& effort) { return 14 + 1.1 * effort.registers; }

Prediction predict(const ClDevice& device, const Effort& effort, const ModelLaunch& launch) {
  if (device.kind != DeviceKind::Cpu) return predictOnGpu(device, effort, launch);
  return {secondsOnCpu(device, effort, launch), warpWidths[0]};
}

double shortestMergedSeconds(const DeviceInfo& device) {
  return device.kind == DeviceKind::Cpu ? 20e-3 : 6e-6;
}

} // namespace kiln::detail
