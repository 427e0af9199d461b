// Suites that run once for each device. A kernel is pinned to the device, so it cannot fall back.
#pragma once

#include "support/helpers.hpp"

namespace kiln::test {

class DeviceTest : public testing::TestWithParam<Device> {
protected:
  void SetUp() override { setDefaultDevice(device()); }
  void TearDown() override { resetDefaultDevice(); }

  static Device device() { return GetParam(); }
  /// `bytes` if the device has memory of its own, and 0 if it works in the host's.
  static std::size_t copied(std::size_t bytes) { return device().sharesHostMemory() ? 0 : bytes; }
};

inline std::vector<Device> hostDevices() { return {Device::threadPool(), Device::sequential()}; }

/// With none, GoogleTest fails the suites that need one.
inline std::vector<Device> openClDevices() {
  std::vector<Device> devices = Device::all();
  std::erase_if(devices, [](const Device& device) { return !device.isOpenCL(); });
  return devices;
}

/// The devices on which `executeAsync` returns before the work is done.
inline std::vector<Device> concurrentDevices() {
  std::vector<Device> devices = Device::all();
  std::erase(devices, Device::sequential());
  return devices;
}

inline std::string deviceLabel(const testing::TestParamInfo<Device>& info) {
  return toString(info.param.getKind()) + std::to_string(info.index);
}

} // namespace kiln::test

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define KILN_DEVICE_SUITE(Suite, devices)                                                          \
  using Suite = ::kiln::test::DeviceTest;                                                          \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(devices), ::kiln::test::deviceLabel)
// NOLINTEND(bugprone-macro-parentheses)
