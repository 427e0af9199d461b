#include "support/kernels.hpp"
#include "support/on_devices.hpp"

#include <algorithm>

namespace kiln::test {
namespace {

TEST(Device, ListEndsWithTheHostDevices) {
  const std::vector<Device> all = Device::all();
  ASSERT_GE(all.size(), 2U);
  EXPECT_EQ(all[all.size() - 2], Device::threadPool());
  EXPECT_EQ(all.back(), Device::sequential());
  EXPECT_TRUE(std::ranges::is_sorted(all, {}, &Device::getKind));
}

TEST(Device, IsFoundByKindIndexOrNameInAnyCase) {
  const Device first = Device::all().front();
  EXPECT_EQ(Device::find("THREADS"), Device::threadPool());
  EXPECT_EQ(Device::find("Sequential"), Device::sequential());
  EXPECT_EQ(Device::find("0"), first);
  EXPECT_EQ(Device::find("OpenCL"), first);
  EXPECT_EQ(Device::find(toString(first.getKind())), first);
  EXPECT_EQ(Device::find(first.getName().substr(1)), first);
}

TEST(Device, NoMatchListsTheDevices) {
  EXPECT_THAT(thrown<DeviceError>([] { Device::find("no such card"); }),
              AllOf(HasSubstr("no such card"), HasSubstr(Device::all().front().getName())));
  EXPECT_THROW(Device::find(std::to_string(Device::all().size())), DeviceError);
  EXPECT_THROW(Device::find(""), DeviceError);
}

TEST(Device, AKernelsOwnBeatsTheDefault) {
  setDefaultDevice(Device::sequential());
  EXPECT_EQ(Count({}).execute(1).getProfile().device, Device::sequential());
  EXPECT_EQ(Count({}, Device::threadPool()).execute(1).getProfile().device, Device::threadPool());
  resetDefaultDevice();
  EXPECT_EQ(Count({}).execute(1).getProfile().device, Device::best());
}

TEST(Device, AnUntranslatedKernelRefusesANamedOpenClDevice) {
  auto kernel = makeKernel([] {});
  kernel.setDevice(Device::find("opencl"));
  EXPECT_THAT(thrown<DeviceError>([&] { kernel.execute(1); }), HasSubstr("not translated"));
  EXPECT_EQ(kernel.getSource(), "");
}

} // namespace
} // namespace kiln::test
