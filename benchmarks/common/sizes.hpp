#pragma once

#include <kiln/device.hpp>

#include <string>

namespace kiln::bench {

/// The size that suits the default device.
inline int sizeForDevice(int onGpu, int onCpu) {
  return getDefaultDevice().getKind() == DeviceKind::Gpu ? onGpu : onCpu;
}

/// Such as `32x8`.
template <class Sides>
std::string describe(const Sides& sides) {
  std::string text;
  for (const auto side : sides) {
    if (!text.empty()) text += 'x';
    text += std::to_string(side);
  }
  return text;
}

} // namespace kiln::bench
