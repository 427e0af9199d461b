// The host compiler's code runs in the launching thread's floating-point environment.
#include "support/float_modes.hpp"
#include "support/on_devices.hpp"

#include <atomic>
#include <thread>

namespace kiln::test {
namespace {

KILN_DEVICE_SUITE(FloatModes, hostDevices());

/// Calls `visit` once on each of the device's threads, which must all be there at the same time.
template <class Visit>
auto onEveryThread(Device device, Visit visit) {
  const int threads = device.getComputeUnits();
  return makeKernel([=, arrived = std::make_shared<std::atomic<int>>(0)](int i) {
    visit(i);
    for (++*arrived; *arrived < threads;) std::this_thread::yield();
  });
}

std::vector<FloatMode> modesOfThreads(Device device) {
  std::vector<FloatMode> modes(device.getComputeUnits());
  onEveryThread(device, [&](int i) { modes[i] = FloatMode::current(); }).execute(modes.size());
  return modes;
}

TEST_P(FloatModes, EveryThreadTakesTheLaunchersModeAndGivesItBack) {
  for (const FloatMode mode : unusualModes) {
    {
      const InFloatMode temporary(mode);
      EXPECT_THAT(modesOfThreads(device()), Each(mode));
      EXPECT_EQ(FloatMode::current(), mode);
    }
    EXPECT_THAT(modesOfThreads(device()), Each(FloatMode{}));
  }
}

TEST_P(FloatModes, AModeThatAKernelSetsEndsWithItsPass) {
  for (const FloatMode mode : unusualModes) {
    onEveryThread(device(), [=](int) { mode.set(); }).execute(device().getComputeUnits());
    EXPECT_EQ(FloatMode::current(), FloatMode{});
    EXPECT_THAT(modesOfThreads(device()), Each(FloatMode{}));
  }
}

TEST_P(FloatModes, AnAsynchronousLaunchHasTheModeOfItsCall) {
  for (const FloatMode mode : {unusualModes[0], FloatMode{}, unusualModes[1]}) {
    std::vector<FloatMode> modes(device().getComputeUnits());
    auto kernel = onEveryThread(device(), [&](int i) { modes[i] = FloatMode::current(); });
    Event event;
    {
      const InFloatMode temporary(mode);
      event = kernel.executeAsync(modes.size());
    }
    event.wait();
    EXPECT_THAT(modes, Each(mode));
  }
}

TEST_P(FloatModes, ANestedLaunchHasTheModeOfItsItem) {
  std::vector<FloatMode> modes(std::size_t{4} * 1000);
  parallelFor(4, [&](int outer) {
    const InFloatMode temporary(unusualModes[0]);
    parallelFor(1000, [&](int i) { modes[outer * 1000 + i] = FloatMode::current(); });
  });
  EXPECT_THAT(modes, Each(unusualModes[0]));
}

TEST_P(FloatModes, FibersForgetTheModeOfEarlierLaunches) {
  for (const FloatMode mode : {unusualModes[0], FloatMode{}, unusualModes[1], unusualModes[2]}) {
    const InFloatMode temporary(mode);
    std::vector<FloatMode> modes(64);
    parallelFor(Range::create(64, 8), [&](int i) {
      localBarrier();
      modes[i] = FloatMode::current();
    });
    EXPECT_THAT(modes, Each(mode));
  }
}

TEST_P(FloatModes, TheTrapsOfOneLaunchDoNotMeetTheFlagsOfALaterOne) {
  std::atomic<int> items{0};
  auto kernel = makeKernel([&] {
    localBarrier();
    ++items;
  });
  {
    const InFloatMode temporary(unusualModes[2]);
    kernel.execute(Range::create(1024, 1024));
  }
  std::feraiseexcept(FE_OVERFLOW);
  kernel.execute(Range::create(1024, 1024));
  EXPECT_EQ(items, 2048);
  EXPECT_EQ(std::fetestexcept(FE_OVERFLOW), FE_OVERFLOW);
}

TEST_P(FloatModes, FlagsComeBackFromEveryThreadAndFiber) {
  volatile float zero = 0;
  volatile long double huge = std::numeric_limits<long double>::max();
  const auto flagsAfter = [](auto launch) {
    std::feclearexcept(FE_ALL_EXCEPT);
    launch();
    return std::fetestexcept(FE_DIVBYZERO | FE_OVERFLOW | FE_INVALID);
  };
  const int threads = device().getComputeUnits();
  for (int culprit = 0; culprit < threads; ++culprit) {
    auto kernel = onEveryThread(device(), [&](int i) {
      if (i == culprit) huge = huge * huge;
    });
    huge = std::numeric_limits<long double>::max();
    EXPECT_EQ(flagsAfter([&] { kernel.execute(threads); }), FE_OVERFLOW);
  }
  for (const int culprit : {13, -1}) {
    auto kernel = makeKernel([&](int i) {
      [[maybe_unused]] const volatile float quotient = 1 / (i == culprit ? zero : 1);
      localBarrier();
    });
    EXPECT_EQ(flagsAfter([&] { kernel.execute(Range::create(16, 8)); }),
              culprit < 0 ? 0 : FE_DIVBYZERO);
  }
}

} // namespace
} // namespace kiln::test
