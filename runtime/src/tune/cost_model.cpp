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
constexpr double cyclesPerBarrier = 40;
/// A thread that streams its data waits this long for about each so many bytes, or more.
constexpr double cyclesPerMiss = 500;
constexpr double bytesPerMiss = 64;
/// What a compute unit has for all its groups, as a multiple of what one may take.
constexpr double localMemoryShares = 4;
/// For each doubling of a block: more of the range is edge, and the last groups finish later.
constexpr double sizePenalty = 0.11;
/// For each halving of a warp's width.
constexpr double narrownessPenalty = 0.02;

/// The limits overlap, but not wholly.
double combined(std::initializer_list<double> limits) {
  double sum = 0;
  for (const double limit : limits) sum += std::pow(limit, 4);
  return std::pow(sum, 0.25);
}

Prediction predictOnGpu(const ClDevice& device, const Effort& effort, const ModelLaunch& launch) {
  const auto [cyclesPerSecond, bytesPerCycle, instructionsPerCycle, mostWarps, registersPerLane,
              mostRegisters] = device.traits.rates;
  const auto warpWidth = double(device.traits.warpWidth);
  const double warps =
      std::ceil(launch.threads /
                (launch.groupThreads != 0 ? std::min(launch.groupThreads, warpWidth) : warpWidth) /
                device.computeUnits);
  const double registers = 14 + 1.1 * effort.registers;
  double resident =
      std::min({mostWarps, registersPerLane / std::min(registers, mostRegisters), warps});
  if (launch.groupThreads != 0) {
    const double groups = localMemoryShares * double(device.localMemorySize) /
                          double(std::max<std::size_t>(effort.localBytes, 1));
    resident = std::min(resident, std::min(groups, mostWarps / 2) *
                                      std::ceil(launch.groupThreads / warpWidth));
  }
  const double issuing =
      warps * (instructionsPerThread + effort.instructions + instructionsPerLoad * effort.loads) /
      instructionsPerCycle * std::max(1.0, registers / mostRegisters);
  const double waiting = warps / resident *
                         (cyclesPerThread + effort.instructions + cyclesPerWait * effort.waits +
                          cyclesPerBarrier * effort.barriers);
  const double missing =
      cyclesPerMiss * std::min(effort.waits, launch.bytes / launch.threads / bytesPerMiss);
  const double streaming = launch.bytes / device.computeUnits / bytesPerCycle;

  Prediction best{INFINITY, warpWidths[0]};
  for (std::size_t index = 0; index < (launch.hasRows ? warpWidths.size() : 1); ++index) {
    if (launch.groupWidth != 0 && launch.hasRows &&
        warpWidths[index] !=
            std::clamp(std::bit_ceil(launch.groupWidth), warpWidths.back(), warpWidths[0]))
      continue;
    const Effort::Traffic& traffic = effort.traffic[index];
    const double caching = warps * warpWidth / warpWidths[0] *
                           (cyclesPerLoadedLine * traffic.loaded +
                            cyclesPerStoredLine * traffic.stored + traffic.local);
    const double seconds = combined({issuing, waiting, missing, streaming, caching}) /
                           cyclesPerSecond *
                           (1 + sizePenalty * std::log2((1 + launch.itemsPerThread) / 2)) *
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

Prediction predict(const ClDevice& device, const Effort& effort, const ModelLaunch& launch) {
  if (device.kind != DeviceKind::Cpu) return predictOnGpu(device, effort, launch);
  return {secondsOnCpu(device, effort, launch), warpWidths[0]};
}

double shortestMergedSeconds(const DeviceInfo& device) {
  return device.kind == DeviceKind::Cpu ? 20e-3 : 6e-6;
}

} // namespace kiln::detail
