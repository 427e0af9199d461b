#include "process/fresh_process.hpp"
#include "support/helpers.hpp"
#include "support/kernels.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <climits>

namespace kiln::test {
namespace {

/// The child leaves without the exit handlers, which belong to the parent's driver.
void inForkedChild(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    EXPECT_NO_THROW(body());
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

class Fork : public testing::Test {
#ifdef __SANITIZE_THREAD__
  void SetUp() override { GTEST_SKIP() << "ThreadSanitizer cannot start threads after a fork"; }
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
  void SetUp() override { GTEST_SKIP() << "ThreadSanitizer cannot start threads after a fork"; }
#endif
#endif
};

TEST_F(Fork, AChildGetsAPoolOfItsOwn) {
  inFreshProcess({{"KILN_DEVICE", "threads"}, {"KILN_THREADS", "3"}}, [] {
    Count count({});
    count.execute(1000).executeAsync(1000).wait();
    inForkedChild([&] {
      count.execute(1000).executeAsync(1000).wait();
      EXPECT_EQ(count.total, 4000U);
    });
  });
}

TEST_F(Fork, ALaunchThatWasRunningIsAnErrorInTheChild) {
  inFreshProcess({{"KILN_DEVICE", "threads"}}, [] {
    Count count({});
    Event event = count.executeAsync(10, INT_MAX);
    while (count.getCurrentPass() < 1) sched_yield();
    inForkedChild(
        [&] { EXPECT_THAT(thrown<DeviceError>([&] { event.wait(); }), HasSubstr("fork")); });
    count.cancel();
  });
}

TEST_F(Fork, AChildLeavesItsParentsOpenClAlone) {
  inFreshProcess({{"KILN_ZERO_COPY", "0"}}, [] {
    Add<WordBuffer> add({WordBuffer(10), WordBuffer(10), 1});
    ASSERT_TRUE(add.execute(10).getProfile().device.isOpenCL());
    inForkedChild([&] {
      Count count({});
      EXPECT_EQ(count.execute(10).getProfile().device, Device::threadPool());
      EXPECT_THAT(count.getProfile().fallbackReason, HasSubstr("fork"));
      EXPECT_EQ(count.total, 10U);
      EXPECT_THAT(thrown<DeviceError>([] { Count({}, Device::best()).execute(1); }),
                  HasSubstr("fork"));
      EXPECT_THAT(thrown<DeviceError>([&] { add.out.read(); }), HasSubstr("fork"));
      add.out = {};
    });
    add.execute(10);
    EXPECT_THAT(contents(add.out), Each(2U));
  });
}

} // namespace
} // namespace kiln::test
