#include "tune/cost_model.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::detail {

Prediction predict(const DeviceInfo& device, const Effort& effort,
                   const std::array<std::size_t, 3>& threads, double bytes) {
  const double count = double(threads[0]) * double(threads[1]) * double(threads[2]);
  const double warps = std::ceil(count / 32 / device.computeUnits);
  const double registers = 24 + 1.2 * effort.registers;
  const double resident = std::min({64.0, 2048 / std::min(registers, 255.0), warps});
  const double issue =
      warps * (effort.instructions + 20 + 2 * effort.loads) / 4 * std::max(1.0, registers / 230);
  const double waiting = warps / resident * (effort.waits * 300 + 600 + effort.instructions);
  Prediction best{INFINITY, 32};
  for (std::size_t i = 0; i < 3; ++i) {
    const double cache = warps * (effort.traffic[i].loaded + 4 * effort.traffic[i].stored);
    const double seconds =
        std::cbrt(std::pow(issue, 3) + std::pow(cache, 3) + std::pow(waiting, 3) +
                  std::pow(bytes / device.computeUnits / 13, 3)) /
        1.7e9 * (1 + 0.02 * double(i));
    if (seconds < best.seconds && (i == 0 || threads[1] > 1)) best = {seconds, warpWidths[i]};
  }
  return best;
}

double shortestMergedSeconds(const DeviceInfo& device) {
  return device.kind == DeviceKind::Cpu ? 20e-3 : 6e-6;
}

} // namespace kiln::detail
