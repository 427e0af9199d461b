#include "process/fake_driver.hpp"
#include "process/fresh_process.hpp"
#include "support/buffer_model.hpp"
#include "support/helpers.hpp"
#include "support/kernels.hpp"

namespace kiln::test {
namespace {

const Environment copying{{"KILN_ZERO_COPY", "0"}};

/// Expects `kernel` to refuse the OpenCL device when named, and else to leave it, twice.
void expectFallback(Kernel& kernel, const Range& range, const std::string& cause) {
  setDefaultDevice(Device::find("opencl"));
  EXPECT_THAT(thrown<DeviceError>([&] { kernel.execute(range); }), HasSubstr(cause));
  resetDefaultDevice();
  for (int k = 0; k < 2; ++k) {
    EXPECT_EQ(kernel.execute(range).getProfile().device, Device::threadPool());
    EXPECT_THAT(kernel.getProfile().fallbackReason, HasSubstr(cause));
  }
}

struct DoubleBody : CountBody {
  static Description describe() {
    Description description = CountBody::describe();
    description.usesDouble = true;
    return description;
  }
};

TEST(Fallback, FromADeviceWithoutDoubleWarnsOnce) {
  const std::string log = inFreshProcess({}, [] {
    fakeDriver().hasDouble = false;
    Described<DoubleBody> kernel({});
    expectFallback(kernel, 10, "double");
    EXPECT_EQ(kernel.total, 20U);
    EXPECT_EQ(kernel.getMaxGroupSize(), Device::threadPool().getMaxGroupSize());
    EXPECT_TRUE(Count({}).execute(1).getProfile().device.isOpenCL());
  });
  EXPECT_EQ(occurrences(log, "kiln: warning"), 1U) << log;
}

struct BrokenBody : CountBody {
  static Description describe() {
    Description description = CountBody::describe();
    description.plain.source = "kernel void entry() { undeclared_name = 1; }";
    return description;
  }
};

TEST(Fallback, AfterAFailedBuildGivesTheLogAndDoesNotBuildAgain) {
  inFreshProcess({}, [] {
    Described<BrokenBody> kernel({});
    expectFallback(kernel, 10, "undeclared_name");
    EXPECT_EQ(kernel.total, 20U);
    EXPECT_EQ(callsTo("clBuildProgram"), 1U);
  });
}

TEST(Fallback, ForAnArrayAboveTheAllocationLimitBringsBuffersAlong) {
  inFreshProcess(copying, [] {
    fakeDriver().allocationLimit = 4096;
    Add<WordBuffer> add({WordBuffer(100), WordBuffer(100), 1});
    EXPECT_TRUE(add.execute(100).getProfile().device.isOpenCL());
    add.in = WordBuffer(2000);
    expectFallback(add, 100, "'in' needs");
    EXPECT_THAT(contents(add.out), Each(3U));
  });
}

TEST(Fallback, WhenOutOfMemoryComesOnlyAfterEmptyingThePool) {
  inFreshProcess(copying, [] {
    fakeDriver().memoryLimit = 100'000;
    for (const std::size_t size : {10'000, 8'000, 11'000}) {
      Add<Words> add({Words(size), Words(size), 1});
      EXPECT_TRUE(add.execute(size).getProfile().device.isOpenCL()) << size;
      EXPECT_THAT(add.out, Each(1U));
    }
    Add<Words> add({Words(20'000), Words(20'000), 1});
    expectFallback(add, 20'000, "ALLOCATION_FAILURE");
    EXPECT_THAT(add.out, Each(2U));
  });
}

TEST(Fallback, TriesTheNextOpenClDeviceBeforeThePool) {
  inFreshProcess({}, [] {
    fakeDriver().deviceCount = 2;
    const Device second = Device::all()[1];
    fakeDriver().callsUntilFailure = 0;
    Count count({});
    EXPECT_EQ(count.execute(10).getProfile().device, second);
    EXPECT_TRUE(second.isOpenCL());
    EXPECT_EQ(count.total, 10U);
  });
}

TEST(Fallback, IsRefusedWhenTheOnlyCopyOfABufferIsOnALostDevice) {
  inFreshProcess(copying, [] {
    Add<WordBuffer> add({WordBuffer(100), WordBuffer(100), 1});
    add.execute(100);
    fakeDriver().staysBroken = true;
    fakeDriver().callsUntilFailure = 0;
    EXPECT_THROW(add.execute(100), DeviceError);
    EXPECT_THROW(add.out.read(), DeviceError);
    EXPECT_THAT(contents(add.in), Each(0U));
  });
}

TEST(TwoDevices, BuffersMatchAPlainModel) {
  for (const char* zeroCopy : {"0", "1"}) {
    inFreshProcess({{"KILN_ZERO_COPY", zeroCopy}}, [] {
      fakeDriver().deviceCount = 2;
      checkBuffersAgainstModel(99, 1000);
    });
  }
}

} // namespace
} // namespace kiln::test
