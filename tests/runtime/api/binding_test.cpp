#include "support/kernels.hpp"
#include "support/on_devices.hpp"

namespace kiln::test {
namespace {

/// `Count`, with a binding that each test spoils in its own way.
struct Rebound : Kernel, CountBody {
  detail::KernelDescriptor descriptor = Translation<CountBody>::instance().descriptor;
  detail::Unit unit{detail::descriptorVersion, {&descriptor, 1}, nullptr};
  detail::Binding binding{&typeid(CountBody), &unit, nullptr, static_cast<CountBody*>(this),
                          sizeof(CountBody)};

  Rebound() { setDevice(Device::threadPool()); }
  void run() override { runItem(); }
  detail::Binding kilnBinding() override { return binding; }
  std::string error() {
    return thrown<DeviceError>([this] { execute(1); });
  }
};

TEST(Binding, AnotherDescriptorVersionIsAnError) {
  Rebound kernel;
  ++kernel.unit.version;
  EXPECT_THAT(kernel.error(), HasSubstr("descriptor version"));
}

TEST(Binding, AnotherObjectSizeIsAnError) {
  Rebound kernel;
  kernel.binding.objectSize = 1000;
  EXPECT_THAT(kernel.error(), HasSubstr("1000 bytes"));
}

TEST(Binding, AMissingKeyIsAnErrorAndNeverAnotherKernel) {
  Rebound kernel;
  kernel.binding.key = &typeid(RowsBody);
  EXPECT_THAT(kernel.error(), HasSubstr("RowsBody"));
  EXPECT_EQ(kernel.total, 0U);
}

TEST(Binding, OnlySharedDescriptorsAreFoundInOtherUnits) {
  Rebound kernel;
  const detail::Unit own{detail::descriptorVersion, {}, &kernel.unit};
  kernel.binding.unit = kernel.binding.linked = &own;
  EXPECT_THAT(kernel.error(), HasSubstr("no code"));
  kernel.descriptor.isShared = true;
  EXPECT_THAT(kernel.getSource(), HasSubstr("atomic_add"));
}

TEST(Binding, AHostOnlyKernelIgnoresTheDefaultDeviceButNotItsOwn) {
  Rebound kernel;
  kernel.descriptor.isHostOnly = true;
  kernel.setDevice(Device::find("opencl"));
  EXPECT_THAT(kernel.error(), HasSubstr("KILN_HOST_ONLY"));

  static_cast<Kernel&>(kernel) = Count({});
  setDefaultDevice(Device::find("opencl"));
  kernel.execute(5);
  resetDefaultDevice();
  EXPECT_EQ(kernel.total, 5U);
  EXPECT_EQ(kernel.getProfile().device, Device::threadPool());
  EXPECT_EQ(kernel.getProfile().fallbackReason, "");
  EXPECT_EQ(kernel.getSource(), "");
}

} // namespace
} // namespace kiln::test
