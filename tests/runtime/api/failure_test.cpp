#include "support/kernels.hpp"
#include "support/on_devices.hpp"

namespace kiln::test {
namespace {

KILN_DEVICE_SUITE(Failures, Device::all());

TEST_P(Failures, NameTheItemAndStopAtTheFirstFailingPass) {
  Words out(500);
  Fragile kernel({out, 321, 2});
  const std::string error = thrown<KernelError>([&] { kernel.execute(500, 10); });
  EXPECT_THAT(error, AllOf(HasSubstr("'Fragile'"), HasSubstr("item 321"), HasSubstr("bad input")));
  EXPECT_EQ(error.find("fragile.cpp:12") != std::string::npos, device().isOpenCL());
  EXPECT_EQ(kernel.getCurrentPass(), 2);
  EXPECT_EQ(kernel.getProfile().device, device());

  kernel.failingItem = -1;
  out.assign(500, 0);
  kernel.execute(500, 10);
  EXPECT_THAT(out, Each(10U));
}

TEST_P(Failures, PrintfReachesStdoutOnceForEachPassEvenTheFailingOne) {
  Words out(500);
  Fragile kernel({out, 7, 2, 7});
  testing::internal::CaptureStdout();
  EXPECT_THROW(kernel.execute(500, 10), KernelError);
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "item 7, pass 0\nitem 7, pass 1\nitem 7, pass 2\n");
}

TEST_P(Failures, AnEventThrowsWhatExecuteWould) {
  Words out(500);
  Fragile kernel({out, 321});
  Event failed = kernel.executeAsync(500);
  EXPECT_THAT(thrown<KernelError>([&] { failed.wait(); }), HasSubstr("item 321"));
  EXPECT_TRUE(failed.isDone());
  Event refused = kernel.executeAsync(5'000'000'000);
  EXPECT_THROW(refused.wait(), RangeError);
}

TEST_P(Failures, AnEventPrintsOnlyAnErrorThatNobodyCollected) {
  Words out(500);
  Fragile kernel({out, 321});
  testing::internal::CaptureStderr();
  EXPECT_THROW(kernel.executeAsync(500).wait(), KernelError);
  {
    const Event ignored = kernel.executeAsync(500);
  }
  EXPECT_EQ(occurrences(testing::internal::GetCapturedStderr(), "item 321"), 1U);
}

} // namespace
} // namespace kiln::test
