// Makes each OpenCL call fail in turn. A launch must then give the right result or a `DeviceError`.
#include "process/fake_driver.hpp"
#include "process/fresh_process.hpp"
#include "support/helpers.hpp"
#include "support/kernels.hpp"

namespace kiln::test {
namespace {

/// Does its work, expects the right result, and returns where its last kernel ran.
using Scenario = Device (*)();

Device containers() {
  Add<Words> add({counting(100), Words(100, 1), 1});
  add.execute(100, 3);
  EXPECT_EQ(add.out, counting(100, 6));
  return add.getProfile().device;
}

Device stagedContainers() {
  Add<Words> add({counting(300'000), Words(300'000, 1), 1});
  add.execute(300'000);
  EXPECT_TRUE(add.out == counting(300'000, 2));
  return add.getProfile().device;
}

Device nestedVectorsAndMembers() {
  Rows rows({{{{1, 2}}, {{5}}}});
  rows.execute(2);
  EXPECT_TRUE(rows.rows == std::vector<RowsBody::Row>({{{3, 4}, 1}, {{6}, 1}}));
  Count count({});
  count.executeAsync(10).wait();
  EXPECT_EQ(count.total, 10U);
  return count.getProfile().device;
}

Device buffers() {
  Add<WordBuffer> add({WordBuffer(counting(100)), WordBuffer(100), 1});
  add.execute(100, 2);
  add.in.fill(4);
  add.out = add.out.clone();
  add.execute(100);
  EXPECT_EQ(contents(add.out), counting(100, 7));
  return add.getProfile().device;
}

Device explicitMode() {
  Add<Words> add({counting(100), Words(100, 1), 1});
  add.setExplicit(true).execute(100);
  add.in.assign(100, 2);
  add.put(add.in).execute(100).get(add.out);
  EXPECT_EQ(add.out, counting(100, 5));
  return add.getProfile().device;
}

Device reports() {
  Words out(100);
  Fragile kernel({out});
  kernel.execute(100, 2);
  EXPECT_THAT(out, Each(2U));
  return kernel.getProfile().device;
}

void failEachCall(Scenario scenario, bool staysBroken) {
  FakeDriver& driver = fakeDriver();
  driver.staysBroken = staysBroken;
  ASSERT_TRUE(scenario().isOpenCL());
  int recovered = 0;
  for (long call = 0; !testing::Test::HasFailure(); ++call) {
    SCOPED_TRACE("failing call " + std::to_string(call));
    driver.callsUntilFailure = call;
    try {
      scenario();
      if (!driver.hasFailed) break;
      ++recovered;
    } catch (const DeviceError& error) {
      EXPECT_THAT(error.what(), HasSubstr("failed with CL_"));
    }
    driver.repair();
    EXPECT_TRUE(scenario().isOpenCL());
  }
  driver.repair();
  EXPECT_GT(recovered, 0);
}

class DriverFailure : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(ZeroCopy, DriverFailure, testing::Values("0", "1"));

TEST_P(DriverFailure, AtEachCallOfALaunchLosesNothing) {
  inFreshProcess({{"KILN_ZERO_COPY", GetParam()}}, [] {
    for (const Scenario scenario :
         {containers, stagedContainers, nestedVectorsAndMembers, buffers, explicitMode, reports}) {
      failEachCall(scenario, false);
      failEachCall(scenario, true);
    }
  });
}

TEST(DriverFailureAtStart, AtEachCallOfDiscoveryAndBuildFallsBack) {
  const TemporaryDirectory directory;
  const std::filesystem::path reachedLaunch = directory.path() / "reached";
  for (long call = 0; !std::filesystem::exists(reachedLaunch) && !HasFailure(); ++call) {
    const TemporaryDirectory cache;
    inFreshProcess({{"KILN_CACHE_DIR", cache.path()}}, [&] {
      SCOPED_TRACE("failing call " + std::to_string(call));
      fakeDriver().callsUntilFailure = call;
      Count count({});
      count.compile();
      if (!fakeDriver().hasFailed) std::ofstream{reachedLaunch};
      fakeDriver().repair();
      count.execute(10);
      EXPECT_EQ(count.total, 10U);
      EXPECT_EQ(count.getProfile().device, Device::best());
    });
  }
}

} // namespace
} // namespace kiln::test
