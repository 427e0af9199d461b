#include "tune/cost_model.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::detail {

double modelSeconds(const DeviceInfo& device, const Effort& effort, const BlockShape& shape,
                    double threads, double bytes) {
  const double units = device.computeUnits;
  if (device.kind == DeviceKind::Cpu)
    return threads * (effort.instructions + effort.carriedWords * effort.carriedWords) / units /
           6e9;
  const double warpsPerUnit = std::ceil(threads / 32 / units);
  const double registers =
      24 + 1.5 * effort.carriedWords + 2.0 * shape.items() * (effort.carriedWords == 0);
  const double resident = std::min({64.0, 2048 / std::min(registers, 255.0), warpsPerUnit});
  const double issue =
      warpsPerUnit * (effort.instructions + 20) / 4 * std::max(1.0, registers / 230);
  const double cache = warpsPerUnit * (effort.cachePasses + effort.storedSectors);
  const double waiting = warpsPerUnit / resident * (effort.waits * 300 + 600 + effort.instructions);
  const double memory = bytes / units / 13;
  const auto power = [](double value) { return std::pow(value, 3); };
  return std::cbrt(power(issue) + power(cache) + power(waiting) + power(memory)) / 1.7e9;
}

double shortestMergedSeconds(const DeviceInfo& device) {
  return device.kind == DeviceKind::Cpu ? 20e-3 : 6e-6;
}

} // namespace kiln::detail
