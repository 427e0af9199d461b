#include "process/fake_driver.hpp"
#include "process/fresh_process.hpp"
#include "support/helpers.hpp"
#include "support/kernels.hpp"

#include <sched.h>

namespace kiln::test {
namespace {

Device runCount() {
  Count count({});
  count.execute(10);
  EXPECT_EQ(count.total, 10U);
  return count.getProfile().device;
}

TEST(Environment, AHostDeviceIsNamedWithoutStartingOpenCl) {
  inFreshProcess({{"KILN_DEVICE", "Threads"}, {"KILN_THREADS", "3"}}, [] {
    EXPECT_EQ(runCount(), Device::threadPool());
    EXPECT_EQ(Device::best().getComputeUnits(), 3);
    EXPECT_EQ(callsTo("clGetPlatformIDs"), 0U);
  });
}

TEST(Environment, ADeviceThatMatchesNothingIsAnErrorThatListsTheDevices) {
  inFreshProcess({{"KILN_DEVICE", "abacus"}}, [] {
    EXPECT_THAT(thrown<DeviceError>(runCount),
                AllOf(HasSubstr("KILN_DEVICE=abacus"), HasSubstr("thread pool")));
  });
}

TEST(Environment, MpiRanksTakeEquallyGoodDevicesInTurn) {
  for (const int rank : {0, 1, 5}) {
    inFreshProcess({{"OMPI_COMM_WORLD_LOCAL_RANK", std::to_string(rank)}}, [rank] {
      fakeDriver().deviceCount = 3;
      const Device own = Device::all()[rank % 3];
      EXPECT_EQ(Device::best(), own);
      EXPECT_EQ(Device::find("opencl"), own);
      EXPECT_EQ(runCount(), own);
      EXPECT_EQ(Device::find("0"), Device::all()[0]);
    });
  }
}

TEST(Environment, ThePoolRespectsCpuAffinity) {
  inFreshProcess({}, [] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(Device::threadPool().getComputeUnits(), 1);
  });
}

TEST(Environment, AMalformedVariableIsNamed) {
  const Environment malformed{{"KILN_THREADS", "4x"},  {"KILN_CHECK", "maybe"},
                              {"KILN_LOG", "loud"},    {"KILN_CACHE_SIZE", "-1"},
                              {"KILN_ZERO_COPY", "2"}, {"KILN_TRACE", "/no/such/folder/t.json"}};
  const std::string log = inFreshProcess(malformed, [] {
    runCount();
    runCount();
  });
  for (const auto& [name, value] : malformed) {
    EXPECT_EQ(occurrences(log, std::string(name).append("=").append(value)), 1U) << log;
  }
}

TEST(Environment, WithNoPlatformOrNoLibraryThePoolIsUsedSilently) {
  const auto expectPool = [](const char* note) {
    EXPECT_EQ(runCount(), Device::threadPool());
    EXPECT_EQ(makeKernel([] {}).execute(1).getProfile().fallbackReason, "");
    EXPECT_THAT(Device::getDiscoveryNotes(), ElementsAre(HasSubstr(note)));
  };
  EXPECT_EQ(inFreshProcess({},
                           [&] {
                             fakeDriver().hasPlatform = false;
                             expectPool("no platform");
                           }),
            "");
  EXPECT_EQ(inFreshProcess({{"KILN_OPENCL_LIBRARY", "libAbsent.so"}},
                           [&] { expectPool("libAbsent.so"); }),
            "");
}

TEST(Environment, UntranslatedKernelsWarnOnceThatADeviceWasPassedOver) {
  const std::string log = inFreshProcess({}, [] {
    EXPECT_THAT(makeKernel([] {}).execute(1).getProfile().fallbackReason,
                HasSubstr("not translated"));
    EXPECT_EQ(makeKernel([](int) {}).execute(1).getProfile().device, Device::threadPool());
  });
  EXPECT_EQ(occurrences(log, "not translated"), 1U) << log;
}

TEST(Environment, CheckSelectsTheVariantThatReportsIndices) {
  inFreshProcess({{"KILN_CHECK", "1"}, {"KILN_DEVICE", "opencl"}}, [] {
    Words out(10);
    EXPECT_THAT(
        thrown<KernelError>([&] { Fragile({out, 4}).execute(10); }),
        HasSubstr("item 4: index -5 is out of range for 'out', of size 9 (fragile.cpp:13)"));
    EXPECT_TRUE(runCount().isOpenCL());
  });
}

TEST(Environment, TheDebugLogSaysWhatRanWhere) {
  EXPECT_THAT(inFreshProcess({{"KILN_LOG", "debug"}, {"KILN_DEVICE", "sequential"}}, runCount),
              HasSubstr("ran 'Count' on sequential: range 10, 1 of 1 passes"));
}

TEST(Environment, TheDebugLogCountsTransfersOutsideLaunches) {
  const Environment copying{
      {"KILN_LOG", "debug"}, {"KILN_DEVICE", "opencl"}, {"KILN_ZERO_COPY", "0"}};
  const std::string log = inFreshProcess(copying, [] {
    const WordBuffer out(100);
    Assign<WordBuffer>({out, WordBuffer(100), 1}).execute(100);
    EXPECT_EQ(out.read(0, 10)[0] + out.read(0, 10)[1], 2U);
    EXPECT_EQ(out[50], 1U);
    Add<Words> add({Words(7), Words(7), 1});
    add.setExplicit(true).execute(7).get(add.out).put(add.in).execute(7).setExplicit(false);
  });
  EXPECT_THAT(log, AllOf(HasSubstr("Buffer::read moved 0 bytes up, 40 down"),
                         HasSubstr("on the host moved 0 bytes up, 360 down"),
                         HasSubstr("get moved 0 bytes up, 28 down"),
                         HasSubstr("put moved 28 bytes up, 0 down"),
                         HasSubstr("setExplicit(false) moved 0 bytes up, 28 down")));
  EXPECT_EQ(occurrences(log, " moved "), 5U) << log;
}

TEST(Environment, CheckWarnsOnceOfEachKernelThatItCannotCheck) {
  for (const char* device : {"threads", "sequential"}) {
    const std::string log = inFreshProcess({{"KILN_CHECK", "1"}, {"KILN_DEVICE", device}}, [] {
      Words out(10);
      makeKernel([] {}).execute(1).execute(1);
      Fragile({out}).execute(10).execute(10);
      runCount(); // It has no index to check.
    });
    EXPECT_THAT(log, AllOf(HasSubstr("not translated"), HasSubstr("check kernel 'Fragile'")));
    EXPECT_EQ(occurrences(log, "KILN_CHECK=1 does not check"), 2U) << log;
  }
}

struct OddlyNamedBody : CountBody {
  static Description describe() {
    Description description = CountBody::describe();
    description.name = "a \"quoted\"\nname";
    return description;
  }
};

TEST(Environment, TheTraceIsAWholeArrayOfSlicesAfterEveryLaunch) {
  const TemporaryDirectory directory;
  const std::filesystem::path file = directory.path() / "trace.json";
  inFreshProcess({{"KILN_TRACE", file}, {"KILN_DEVICE", "opencl"}}, [&] {
    Described<OddlyNamedBody>({}).execute(10);
    const std::string trace = readFile(file);
    const std::string text = R"("([^"\\]|\\.)*")";
    const std::string slice =
        R"(\{"ph":"X","cat":"[a-z]+","name":)" + text +
        R"(,"pid":[0-9]+,"tid":[0-9]+,"ts":[0-9]+\.[0-9]{3},"dur":[0-9]+\.[0-9]{3},)"
        R"("args":\{"device":)" +
        text + R"((,"bytes":[0-9]+)?\}\})";
    EXPECT_THAT(trace, testing::MatchesRegex("\\[\n(" + slice + ",\n)*" + slice + "\n]\n"));
    EXPECT_THAT(trace, AllOf(HasSubstr(R"("cat":"build")"), HasSubstr(R"("cat":"upload")"),
                             HasSubstr(R"("cat":"download")"),
                             HasSubstr(R"("cat":"kernel","name":"a \"quoted\"\u000aname")")));
  });
}

} // namespace
} // namespace kiln::test
