// Where kernels run if nobody names a device, in a unit with SIMD code. The best device here is an
// OpenCL CPU: the fake driver says so of whatever the machine has.
#include "process/fake_driver.hpp"
#include "process/fresh_process.hpp"
#include "support/float_modes.hpp"
#include "support/helpers.hpp"

#include <kiln/opencl.hpp>

#include <span>

namespace kiln::test {
namespace {

constexpr int size = 4096;

std::string withOpenClCpu(const Environment& environment, const std::function<void()>& body) {
  return inFreshProcess(environment, [&] {
    fakeDriver().isCpu = true;
    body();
  });
}

/// No warning is in order.
void quietly(const Environment& environment, const std::function<void()>& body) {
  EXPECT_EQ(withOpenClCpu(environment, body), "");
}

struct Successor : Kernel {
  std::span<const int> in;
  std::span<int> out;

  Successor(std::span<const int> in, std::span<int> out) : in(in), out(out) {}
  void run() override { out[getGlobalId()] = in[getGlobalId()] + 1; }
};

/// Checks the results of a launch in place, or else apart.
Profile runSuccessor(const Range& range, bool isInPlace = false) {
  std::vector<int> in(range.getItemCount(), 6), out(in.size(), 6);
  Successor kernel(isInPlace ? out : in, out);
  kernel.execute(range);
  EXPECT_THAT(out, Each(7));
  EXPECT_EQ(kernel.getProfile().fallbackReason, "");
  return kernel.getProfile();
}

TEST(DefaultDevice, SimdCodeRunsOnThePoolAndNeverOpensTheDevice) {
  quietly({}, [] {
    EXPECT_EQ(Device::best().getKind(), DeviceKind::Cpu);
    EXPECT_EQ(Device::all().front(), Device::best());
    EXPECT_EQ(getDefaultDevice(), Device::best());
    EXPECT_NE(runSuccessor(size).instructionSet, "");
    EXPECT_EQ(runSuccessor(3).device, Device::threadPool());
    EXPECT_EQ(runSuccessor(size, true).device, Device::threadPool());

    std::vector<int> in(size), out(size);
    Successor kernel(in, out);
    EXPECT_EQ(kernel.compile().getDevice(), Device::threadPool());
    EXPECT_EQ(kernel.getMaxGroupSize(), Device::threadPool().getMaxGroupSize());
    kernel.setExplicit(true).executeAsync(size).wait();
    EXPECT_EQ(kernel.get(out).getProfile().device, Device::threadPool());
    EXPECT_THAT(out, Each(1));
    EXPECT_EQ(callsTo("clCreateContext"), 0U);
  });
}

TEST(DefaultDevice, SoDoReduceAndScans) {
  quietly({}, [] {
    for (const int count : {3, 100'000}) {
      std::vector<int> values(count, 2);
      EXPECT_EQ(reduce(count, 1, std::plus<>(), [&](int i) { return values[i]; }), 2 * count + 1);
      inclusiveScan(values, values);
      EXPECT_EQ(values.back(), 2 * count);
    }
    EXPECT_EQ(callsTo("clCreateContext"), 0U);
  });
}

TEST(DefaultDevice, ANamedDeviceOrNoSimdCodeMeansOpenCl) {
  for (const Environment& environment :
       {Environment{{"KILN_DEVICE", "opencl"}}, Environment{{"KILN_SIMD", "off"}}}) {
    quietly(environment, [] { EXPECT_TRUE(runSuccessor(size).device.isOpenCL()); });
  }
  quietly({}, [] {
    std::vector<int> out(4);
    auto unsuited = makeKernel([&](int i) { static_cast<volatile int&>(out[i]) = i; });
    EXPECT_EQ(unsuited.execute(4).getProfile().device, Device::best());
    setDefaultDevice(Device::best());
    EXPECT_EQ(runSuccessor(size).device, Device::best());
  });
}

TEST(DefaultDevice, TheRaceForTheFastestStillHasBoth) {
  quietly({{"KILN_DEVICE", "fastest"}, {"KILN_CACHE_SIZE", "0"}}, [] {
    std::vector<Device> devices(8, Device::sequential());
    for (Device& device : devices) device = runSuccessor(size).device;
    EXPECT_THAT(devices, testing::IsSupersetOf({Device::best(), Device::threadPool()}));
  });
}

TEST(DefaultDevice, GroupsThatOnlyOpenClCanMakeStayThere) {
  quietly({}, [] {
    const int tooLarge = 2 * Device::threadPool().getMaxGroupSize();
    if (tooLarge <= Device::best().getMaxGroupSize()) {
      EXPECT_EQ(runSuccessor(Range::create(size, tooLarge)).device, Device::best());
    }
    std::vector<int> sizes(size);
    auto kernel = makeKernel([&](int i) { sizes[i] = getLocalSize(); });
    EXPECT_EQ(kernel.execute(Range::create(size, 64)).getProfile().device, Device::threadPool());
    EXPECT_EQ(kernel.execute(size).getProfile().device, Device::best());
    EXPECT_THAT(sizes, Each(testing::Gt(1)));
  });
}

TEST(DefaultDevice, AKernelThatCanFailAlwaysRunsTranslatedCode) {
  quietly({}, [] {
    std::vector<int> data{1, 1, 0}, other(3);
    std::span<int> out = other;
    auto kernel = makeKernel([&](int i) {
      out[i] *= 2;
      if (data[i] == 0) throw std::domain_error("zero");
    });
    const auto failure = [&] { return thrown<KernelError>([&] { kernel.execute(3); }); };
    EXPECT_THAT(failure(), HasSubstr("item 2: threw std::domain_error"));
    EXPECT_EQ(kernel.getProfile().device, Device::threadPool());
    out = data;
    EXPECT_THAT(failure(), HasSubstr("item 2: threw std::domain_error"));
    EXPECT_EQ(kernel.getProfile().device, Device::best());
  });
}

TEST(DefaultDevice, ABufferOnLoanStaysOnItsDevice) {
  quietly({{"KILN_ZERO_COPY", "0"}}, [] {
    const Buffer<int> buffer(size);
    auto kernel = makeKernel([=](int i) { ++buffer[i]; });
    {
      const opencl::Loan loan = opencl::write(buffer);
      EXPECT_EQ(kernel.execute(size).getProfile().device, Device::best());
    }
    EXPECT_EQ(kernel.execute(size).getProfile().device, Device::threadPool());
    EXPECT_THAT(contents(buffer), Each(2));
  });
}

TEST(DefaultDevice, AsynchronousLaunchesKeepTheirOrderBetweenTheTwo) {
  quietly({{"KILN_CACHE_SIZE", "0"}}, [] {
    std::vector<int> in(size), out(size), other(4);
    auto onOpenCl = makeKernel([&](int i) { static_cast<volatile int&>(other[i]) = i; });
    Successor onPool(in, out);
    const Event first = onOpenCl.executeAsync(4);
    onPool.executeAsync(size).wait();
    EXPECT_TRUE(first.isDone());
    EXPECT_TRUE(onOpenCl.getProfile().device.isOpenCL());
    EXPECT_EQ(onPool.getProfile().device, Device::threadPool());
  });
}

TEST(DefaultDevice, AnUnusualFloatModeCostsSuchAKernelNoDevice) {
  quietly({}, [] {
    for (const FloatMode mode : unusualModes) {
      const InFloatMode temporary(mode);
      EXPECT_EQ(runSuccessor(size).device, Device::threadPool());
    }
  });
}

TEST(DefaultDevice, IndicesAreCheckedThereAndOnTheSequentialDevice) {
  for (const char* selector : {"", "sequential"}) {
    quietly({{"KILN_CHECK", "1"}, {"KILN_DEVICE", selector}}, [] {
      std::vector<int> in(5), out(9);
      Successor kernel(in, out);
      EXPECT_THAT(thrown<KernelError>([&] { kernel.execute(6); }),
                  HasSubstr("item 5: index 5 is out of range for 'in', of size 5"));
      EXPECT_FALSE(kernel.getProfile().device.isOpenCL());
    });
  }
}

} // namespace
} // namespace kiln::test
