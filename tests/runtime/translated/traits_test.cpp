// Other vendors' devices, as which the fake driver disguises the real one.
#include "process/fake_driver.hpp"
#include "process/fresh_process.hpp"
#include "support/helpers.hpp"

#include <kiln/detail/override_merge.hpp>

#include <CL/cl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace kiln::test {
namespace {

using Words = std::vector<unsigned>;

const Environment openCl{{"KILN_DEVICE", "opencl"}, {"KILN_CACHE_SIZE", "0"}, {"KILN_TUNE", "off"}};

void poseAsGpu(const char* platform, unsigned vendor, const char* version) {
  fakeDriver().isGpu = true;
  fakeDriver().driverVersion = version;
  fakeDriver().answers = {{CL_PLATFORM_NAME, platform},
                          {CL_DEVICE_VENDOR_ID, vendor},
                          {CL_DEVICE_VERSION, "OpenCL 1.2"},
                          {CL_DEVICE_MAX_COMPUTE_UNITS, 2U}};
}

void addIds(Words& words, const Range& range) {
  parallelFor(range, [&](int i) { words[i] += i; });
}

TEST(Traits, ADriverThatGivesWrongResultsIsLeftOutWithItsReason) {
  const auto notesWith = [](auto answers) {
    return inFreshProcess({}, [&] {
      fakeDriver().answers = answers;
      EXPECT_EQ(Device::best().isOpenCL(), Device::getDiscoveryNotes().empty());
      for (const std::string& note : Device::getDiscoveryNotes()) std::fputs(note.c_str(), stderr);
    });
  };
  decltype(FakeDriver::answers) answers{{CL_PLATFORM_NAME, "rusticl"},
                                        {CL_DEVICE_NAME, "llvmpipe (LLVM 15)"},
                                        {CL_DRIVER_VERSION, "22.3.6"}};
  EXPECT_THAT(notesWith(answers), HasSubstr("rusticl 22.3.6 may cut long loops short"));
  answers[CL_DRIVER_VERSION] = "25.0.7";
  EXPECT_EQ(notesWith(answers), "");
  answers[CL_DEVICE_PROFILE] = "EMBEDDED_PROFILE";
  EXPECT_THAT(notesWith(answers), HasSubstr("no 64-bit integers"));
}

TEST(Traits, AKernelThatIgnoresGroupsRunsInOneThatIsTooLarge) {
  inFreshProcess(openCl, [] {
    fakeDriver().answers[CL_DEVICE_MAX_WORK_GROUP_SIZE] = 256U;
    Words words(2048);
    const Range range = Range::create(words.size(), 1024);
    addIds(words, range);
    EXPECT_EQ(words, counting(words.size()));
    EXPECT_THAT(
        thrown<RangeError>([&] { parallelFor(range, [&](int i) { words[i] = getLocalId(); }); }),
        HasSubstr("at most 256"));
  });
}

TEST(Traits, LimitsOnArgumentsAndRangesAreErrorsThatSaySo) {
  inFreshProcess(openCl, [] {
    poseAsGpu("AMD Accelerated Parallel Processing", 0x1002, "3513.0");
    fakeDriver().answers[CL_DEVICE_MAX_PARAMETER_SIZE] = 24U;
    Words a(8), b(8), c(8);
    EXPECT_THAT(thrown<DeviceError>([&] { parallelFor(8, [&](int i) { a[i] = b[i] + c[i]; }); }),
                HasSubstr("the device allows 24"));
    EXPECT_THAT(thrown<DeviceError>([&] {
                  parallelFor(Range::create(std::int64_t{1} << 32, 256),
                              [&](std::int64_t) { a[getLocalId() % 8] = 1; });
                }),
                HasSubstr("too long"));
  });
}

TEST(Traits, LoopsAreNotOptimisedByACompilerThatCrashesOnThem) {
  for (const bool isFaulty : {true, false}) {
    inFreshProcess(openCl, [&] {
      poseAsGpu("Intel(R) OpenCL HD Graphics", 0x8086, isFaulty ? "22.43.24595" : "23.17.26241");
      std::string last;
      fakeDriver().onBuild = [&](const std::string& options) { last = options; };
      Words words(8);
      addIds(words, words.size());
      EXPECT_THAT(last, AllOf(HasSubstr("-cl-std"), Not(HasSubstr("-cl-opt-disable"))));
      parallelFor(words.size(), [&](int i) {
        while (words[i] % 5 != 0) ++words[i];
      });
      EXPECT_EQ(last.find("-cl-opt-disable") != std::string::npos, isFaulty);
      EXPECT_THAT(words, ElementsAre(0, 5, 5, 5, 5, 5, 10, 10));
    });
  }
}

TEST(Traits, GroupsAreNotOptimisedByACompilerThatMiscompilesThem) {
  for (const bool isFaulty : {true, false}) {
    inFreshProcess(openCl, [&] {
      fakeDriver().driverVersion = isFaulty ? "7.1" : "6.0";
      fakeDriver().answers[CL_PLATFORM_NAME] = "Portable Computing Language";
      std::string last;
      fakeDriver().onBuild = [&](const std::string& options) { last = options; };
      Words words(8);
      addIds(words, words.size());
      EXPECT_THAT(last, AllOf(HasSubstr("-cl-std"), Not(HasSubstr("-cl-opt-disable"))));
      parallelFor(Range::create(words.size(), 4), [&](int i) { words[i] -= getLocalId(); });
      EXPECT_EQ(last.find("-cl-opt-disable") != std::string::npos, isFaulty);
      EXPECT_THAT(words, ElementsAre(0, 0, 0, 0, 4, 4, 4, 4));
    });
  }
}

TEST(Traits, HostMemoryIsSharedOnlyAsTheDeviceCanUseIt) {
  inFreshProcess(openCl, [] {
    poseAsGpu("Intel(R) OpenCL Graphics", 0x8086, "24.35.30872");
    std::vector<std::pair<bool, std::size_t>> wrapped;
    fakeDriver().onWrap = [&](std::uint64_t flags, std::size_t size) {
      wrapped.emplace_back((flags & CL_MEM_READ_ONLY) != 0, size);
    };
    alignas(64) static std::array<unsigned, 48> memory{1, 2, 3};
    Buffer<unsigned> sums(16);
    const auto add = [&](std::span<const unsigned> part) {
      parallelFor(16, [=](int i) { sums[i] += part[i]; });
    };
    add(std::span(memory).first(16));
    add(std::span(memory).subspan(1, 16));
    EXPECT_THAT(wrapped, testing::UnorderedElementsAre(std::pair(false, 128), std::pair(true, 64)));
    EXPECT_THAT(sums.read(0, 4), ElementsAre(3, 5, 3, 0));
  });
}

TEST(Traits, ALaunchIsSlicedUnderAWatchdog) {
  for (const char* merging : {"off", "2x2"}) {
    inFreshProcess(openCl, [&] {
      poseAsGpu("another vendor's", 1, "1");
      detail::overrideMerge(merging);
      constexpr int width = 301, height = 203;
      Words cells(std::size_t{width} * height);
      parallelFor(Range::create2D(width, height),
                  [&](int x, int y) { cells[y * width + x] += y * width + x; });
      EXPECT_GT(callsTo("clEnqueueNDRangeKernel"), 2U);
      EXPECT_EQ(cells, counting(cells.size()));
    });
  }
}

TEST(Traits, ALaunchWithAFarLargerScalarIsSlicedAfresh) {
  inFreshProcess(openCl, [] {
    poseAsGpu("another vendor's", 1, "1");
    Words words(2000);
    const auto partsFor = [&](float end) {
      const std::size_t before = callsTo("clEnqueueNDRangeKernel");
      parallelFor(words.size(), [&, end](int i) { words[i] = unsigned(end); });
      return callsTo("clEnqueueNDRangeKernel") - before;
    };
    for (int tries = 0; tries < 100 && partsFor(2) > 1;) ++tries;
    EXPECT_EQ(partsFor(2), 1U);
    EXPECT_GT(partsFor(6000), 1U);
  });
}

TEST(Traits, GroupsKeepTheirIdsAndTheirCountUnderAWatchdog) {
  inFreshProcess(openCl, [] {
    poseAsGpu("another vendor's", 1, "1");
    Words words(64 * 500UL);
    const Range range = Range::create(words.size(), 64);
    parallelFor(range, [&](int i) { words[i] += getNumGroups() - 500; });
    EXPECT_EQ(callsTo("clEnqueueNDRangeKernel"), 1U);
    parallelFor(range, [&](int i) { words[i] += getGroupId() * 64 + getLocalId(); });
    EXPECT_GT(callsTo("clEnqueueNDRangeKernel"), 3U);
    EXPECT_EQ(words, counting(words.size()));
  });
}

TEST(Traits, ABuildThatNeverEndsDoesNotHoldUpTheExit) {
  static std::atomic<bool> isStuck, isExiting;
  const std::string log = inFreshProcess({{"KILN_DEVICE", "opencl"}, {"KILN_CACHE_SIZE", "0"}}, [] {
    alarm(200);
    // It runs after the driver's destructors, and the stuck compiler then crashes.
    std::atexit([] {
      isExiting = true;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      std::fputs("the program's handler ran\n", stderr);
    });
    fakeDriver().onBuild = [](const std::string&) {
      if (gettid() == getpid()) return;
      for (isStuck = true; !isExiting;) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      std::raise(SIGSEGV);
    };
    const Buffer<unsigned> words(1000);
    for (const Batch batch; !isStuck;) {
      parallelFor(1000, [=](int i) { words[i] += 1; });
      parallelFor(1000, [=](int i) { words[i] *= 3; });
    }
  });
  EXPECT_THAT(log, testing::ContainsRegex("without waiting any longer.*handler ran"));
}

} // namespace
} // namespace kiln::test
