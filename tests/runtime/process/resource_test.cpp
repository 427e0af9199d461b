// What launches ask of the driver.
#include "process/fake_driver.hpp"
#include "process/fresh_process.hpp"
#include "support/helpers.hpp"
#include "support/kernels.hpp"

namespace kiln::test {
namespace {

const Environment copyingOpenCl{{"KILN_ZERO_COPY", "0"}, {"KILN_DEVICE", "opencl"}};

TEST(DriverUse, ShortLivedKernelsShareOneProgramAndPooledMemory) {
  inFreshProcess(copyingOpenCl, [] {
    for (int k = 0; k < 50; ++k) Add<Words>({Words(1000), Words(1000), 1}).execute(1000);
    EXPECT_EQ(callsTo("clBuildProgram"), 1U);
    EXPECT_EQ(callsTo("clCreateKernel"), 1U);
    EXPECT_EQ(callsTo("clCreateBuffer"), 2U);
  });
}

TEST(DriverUse, ALaunchSetsOnlyTheArgumentsThatHaveChanged) {
  inFreshProcess(copyingOpenCl, [] {
    Add<Words> add({Words(1000), Words(1000, 1), 1});
    add.setExplicit(true).execute(1000);
    const std::size_t before = callsTo("clSetKernelArg");
    add.execute(1000);
    add.factor = 5;
    add.execute(1000).get(add.out);
    EXPECT_EQ(callsTo("clSetKernelArg"), before + 1);
    EXPECT_THAT(add.out, Each(2U + 2U + 6U));
  });
}

TEST(DriverUse, DisposeFreesDeviceMemoryAndTheKernelRunsAgain) {
  inFreshProcess(copyingOpenCl, [] {
    Add<Words> add({Words(1000), Words(1000), 1});
    add.setExplicit(true).execute(1000).get(add.out);
    EXPECT_GE(allocatedBytes(), 8000U);
    add.dispose();
    EXPECT_EQ(allocatedBytes(), 0U);
    add.execute(1000).get(add.out);
    EXPECT_THAT(add.out, Each(2U));
  });
}

TEST(DriverUse, NestedVectorsGoInOneTransferAndNotOneARow) {
  inFreshProcess(copyingOpenCl, [] {
    Rows kernel({std::vector<RowsBody::Row>(1000, {Words(3)})});
    kernel.execute(1000);
    EXPECT_THAT(kernel.rows[999].values, Each(3U));
    // One for the rows' headers, and one for all their elements.
    EXPECT_EQ(callsTo("clEnqueueWriteBuffer"), 2U);
    EXPECT_EQ(callsTo("clEnqueueReadBuffer"), 2U);
  });
}

TEST(DriverUse, StagingMemoryIsBoundedWhateverTheDataAndThePool) {
  Environment manyThreads = copyingOpenCl;
  manyThreads["KILN_THREADS"] = "64";
  inFreshProcess(manyThreads, [] {
    Words data(30'000'000, 1);
    Add<>({data, data, 1}).execute(1);
    EXPECT_EQ(data.front(), 3U);
    EXPECT_EQ(data.back(), 1U);
    EXPECT_GT(pinnedBytes(), 0U);
    EXPECT_LE(pinnedBytes(), 96U << 20);
  });
}

} // namespace
} // namespace kiln::test
