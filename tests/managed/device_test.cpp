// What the managed heap asks of the driver, and what happens when a device is full or fails.
#include "managed.hpp"
#include "process/fake_driver.hpp"

#include <sys/time.h>

#include <csignal>
#include <ctime>

namespace kiln::test {
namespace {

using testing::ContainsRegex;

TEST(Clocks, EachFirstCompletesTheLaunches) {
  onDevice(
      [] {
        Words words(count);
        leaveOnDevice(words);
        timeval coarse{};
        std::timespec fine{};
        const std::map<std::string, std::function<void()>> clocks{
            {"steady_clock", [] { static_cast<void>(std::chrono::steady_clock::now()); }},
            {"gettimeofday", [&] { gettimeofday(&coarse, nullptr); }},
            {"timespec_get", [&] { std::timespec_get(&fine, TIME_UTC); }},
            {"clock", [] { std::clock(); }},
            {"time", [] { std::time(nullptr); }}};
        for (const auto& [name, read] : clocks) {
          const std::size_t before = callsTo("clFinish");
          for (int step = 0; step < 50; ++step) addOne(words);
          EXPECT_EQ(callsTo("clFinish"), before) << name;
          read();
          read();
          EXPECT_EQ(callsTo("clFinish"), before + 1) << name;
        }
        EXPECT_THAT(words, Each(251U));
      },
      {{"KILN_FUSE", "off"}});
}

TEST(Flags, ALaunchThatWritesOneWaitsOnce) {
  onDevice(
      [] {
        Words words(count);
        const auto reaches = [&](unsigned limit) {
          addOne(words);
          bool isFound = false;
          parallelFor(1, [&](int) {
            if (words[0] >= limit) isFound = true;
          });
          return isFound;
        };
        EXPECT_FALSE(reaches(3));
        const std::size_t before = callsTo("clFinish");
        EXPECT_FALSE(reaches(3));
        EXPECT_TRUE(reaches(3));
        EXPECT_EQ(callsTo("clFinish"), before + 2);
      },
      {{"KILN_MERGE", "off"}});
}

TEST(Temporaries, AreNotClearedRowByRow) {
  onDevice([] {
    constexpr int rows = 100;
    std::size_t fills = 0;
    for (int round = 0; round < 2; ++round) {
      constexpr std::size_t size = std::size_t{rows} * count;
      const std::unique_ptr<void, decltype(&std::free)> zeros(std::calloc(size, sizeof(unsigned)),
                                                              std::free);
      const std::span words(static_cast<unsigned*>(zeros.get()), size);
      fills = callsTo("clEnqueueFillBuffer");
      for (int row = 1; row < rows; ++row)
        parallelFor(count,
                    [&](int i) { words[row * count + i] += words[(row - 1) * count + i] + 1; });
      fills = callsTo("clEnqueueFillBuffer") - fills;
      EXPECT_EQ(words.back(), rows - 1U);
    }
    EXPECT_THAT(fills, testing::AllOf(testing::Gt(0U), testing::Lt(10U)));
  });
}

TEST(Temporaries, HundredsInAStepNeedNoNewDeviceMemory) {
  onDevice([] {
    const auto step = [] {
      std::vector<Words> arrays(200, Words(count));
      for (Words& array : arrays) leaveOnDevice(array);
    };
    step();
    const std::size_t before = callsTo("clCreateBuffer");
    step();
    EXPECT_EQ(callsTo("clCreateBuffer"), before);
  });
}

void cycleThroughTooMuch() {
  std::vector<Words> arrays(12, Words(count));
  for (int round = 0; round < 3; ++round) {
    for (Words& array : arrays) leaveOnDevice(array);
  }
  EXPECT_FALSE(isAbsent(arrays.front().data()));
  EXPECT_TRUE(isAbsent(arrays[10].data()));
  EXPECT_THAT(arrays, Each(Each(3U)));
}

TEST(Eviction, TakesTheOldestBlocksFromAFullDevice) {
  onDevice([] {
    fakeDriver().memorySize = 5 * sizeof(unsigned) * count;
    cycleThroughTooMuch();
  });
}

TEST(Eviction, AlsoFollowsAnAllocationThatFails) {
  onDevice([] {
    fakeDriver().memoryLimit = 5 * sizeof(unsigned) * count;
    cycleThroughTooMuch();
  });
}

TEST(Devices, TakeABlockFromEachOtherOrShareItOut) {
  onDevice([] {
    fakeDriver().deviceCount = 2;
    Words words(count);
    unsigned* const cells = words.data();
    for (int round = 0; round < 3; ++round) {
      for (const int index : {0, 1}) {
        auto kernel = makeKernel([=](int i) { ++cells[i]; });
        kernel.setDevice(Device::all()[index]).execute(count);
        EXPECT_TRUE(isAbsent(cells));
      }
      for (const int index : {0, 1}) {
        makeKernel([=](int i) { ++cells[i]; })
            .setDevice(Device::all()[index])
            .execute(Range(count).getPart(index, 2));
      }
    }
    EXPECT_THAT(words, Each(9U));
  });
}

TEST(Loss, OfTheOnlyCopyEndsTheProcess) {
  const std::string log = onDevice([] {
    const int status = statusOf([] {
      Words words(count);
      leaveOnDevice(words);
      fakeDriver().staysBroken = true;
      fakeDriver().callsUntilFailure = 0;
      EXPECT_EQ(words[0], 1U);
    });
    EXPECT_EQ(WTERMSIG(status), SIGABRT);
  });
  EXPECT_THAT(log, HasSubstr("was lost while it held the only copy of managed memory"));
}

/// Each outcome is a right result, an error that is thrown, or the end of the process.
TEST(Loss, OfEachCallInTurnIsNeverSilent) {
  onDevice(
      [] {
        constexpr int noneFailed = 2 << 8;
        int status = 0;
        for (long call = 0; status != noneFailed && !HasFailure(); ++call) {
          status = statusOf([&] {
            Words words(count), sum(1);
            const Words ones(count, 1);
            const auto step = [&] {
              parallelFor(count, [&](int i) { words[i] += ones[i]; });
              addOne(std::span(words).subspan(1));
              parallelFor(1, [&](int) { sum[0] += words[0] + ones[0]; });
            };
            step();
            fetch(words);
            fetch(ones);
            fakeDriver().callsUntilFailure = call;
            try {
              step();
              EXPECT_THAT(std::vector({words[0], words.back(), sum[0]}), ElementsAre(2, 4, 5));
            } catch (const DeviceError& error) {
              EXPECT_THAT(error.what(), HasSubstr("failed with CL_"));
            }
            if (!fakeDriver().hasFailed && !HasFailure()) _exit(2);
          });
          EXPECT_THAT(status & ~WCOREFLAG, testing::AnyOf(0, SIGABRT, noneFailed))
              << "call " << call;
        }
      },
      {{"KILN_FUSE", "off"}});
}

[[gnu::noinline]] unsigned sumOnTheHost(const Words& words) {
  return std::accumulate(words.begin(), words.end(), 0U);
}

TEST(Statistics, NameTheCodeThatPullsDataHome) {
  const std::string log = onDevice(
      [] {
        Words words(count);
        leaveOnDevice(words);
        EXPECT_EQ(sumOnTheHost(words), unsigned{count});
        leaveOnDevice(words);
        fetch(words);
      },
      {{"KILN_STATS", "1"}});
  EXPECT_THAT(log, AllOf(ContainsRegex("sumOnTheHost +words +[0-9]+ +8[0-9]{4}\n"),
                         ContainsRegex("kiln::fetch +words +1 +8[0-9]{4}\n")));
}

TEST(Settings, ManagedOffCopiesOnEachLaunch) {
  const std::string log = onDevice(
      [] {
        Words words(count);
        const Words indices = counting(count);
        auto kernel = makeKernel([&, cells = words.data()](int i) { ++cells[indices[i]]; });
        EXPECT_GE(kernel.execute(count).execute(count).getProfile().bytesFromDevice,
                  count * sizeof(unsigned));
        EXPECT_FALSE(isAbsent(words.data()));
        EXPECT_THAT(words, Each(2U));
      },
      {{"KILN_MANAGED", "off"}});
  EXPECT_EQ(log, "");
}

} // namespace
} // namespace kiln::test
