// OpenCL, and the threads that Kiln or a driver starts, under a mode that is not the default.
#include "process/fake_driver.hpp"
#include "process/fresh_process.hpp"
#include "support/float_modes.hpp"
#include "support/helpers.hpp"
#include "support/kernels.hpp"

namespace kiln::test {
namespace {

TEST(UnusualFloatMode, AnUnnamedDeviceGivesWayToThePoolWhileRoundingIsDirected) {
  for (const FloatMode mode : unusualModes) {
    const bool isDirected = mode.rounding != FE_TONEAREST;
    for (const char* selector : {"", "fastest"}) {
      const Environment environment{{"KILN_DEVICE", selector}, {"KILN_CACHE_SIZE", "0"}};
      const std::string log = inFreshProcess(environment, [&] {
        Count count({});
        {
          const InFloatMode temporary(mode);
          EXPECT_EQ(count.getDevice() == Device::threadPool(), isDirected);
          const Profile profile = count.execute(5).execute(5).getProfile();
          EXPECT_EQ(profile.fallbackReason,
                    isDirected ? "the thread does not round to nearest" : "");
          if (isDirected || *selector == 0) {
            EXPECT_EQ(profile.device.isOpenCL(), !isDirected);
          }
        }
        const bool isOnOpenCl = count.execute(5).getProfile().device.isOpenCL();
        EXPECT_TRUE(isOnOpenCl || (!isDirected && *selector != 0));
        EXPECT_EQ(count.getProfile().fallbackReason, "");
        EXPECT_EQ(count.total, 15U);
      });
      EXPECT_EQ(occurrences(log, "runs on the thread pool"), isDirected ? 1U : 0U) << log;
    }
  }
}

TEST(UnusualFloatMode, ANamedDeviceWarnsOfRoundingAndItsDriverNeverSeesTheMode) {
  for (const FloatMode mode : unusualModes) {
    const Environment named{{"KILN_DEVICE", "opencl"}, {"KILN_ZERO_COPY", "0"}};
    const std::string log = inFreshProcess(named, [&] {
      const InFloatMode temporary(mode);
      // Large enough for the pool's threads to take part in the transfers.
      constexpr int size = 1 << 20;
      const WordBuffer out(size);
      Add<WordBuffer> add({out, WordBuffer(Words(size, 2)), 1});
      add.compile().execute(size).executeAsync(size).wait();
      EXPECT_TRUE(add.getProfile().device.isOpenCL());
      Program("kernel void twice(global uint* v) { v[get_global_id(0)] *= 2; }")
          .execute("twice", size, out);
      EXPECT_EQ(out.read().back(), 12U);
      add.dispose();
      EXPECT_EQ(FloatMode::current(), mode);
      EXPECT_EQ(fakeDriver().callsInUnusualMode, 0);
    });
    EXPECT_EQ(occurrences(log, "which rounds to nearest"), mode.rounding != FE_TONEAREST ? 1U : 0U)
        << log;
  }
}

} // namespace
} // namespace kiln::test
