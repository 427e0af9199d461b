// The choice of programs and devices from launch to launch. Each test has a process and a cache of
// its own. None asks which candidate wins, as that depends on the machine.
#include "process/fresh_process.hpp"
#include "support/helpers.hpp"

#include <algorithm>
#include <set>
#include <span>

namespace kiln::test {
namespace {

using testing::ContainsRegex;
using testing::Le;

constexpr std::array unmerged{1, 1, 1};

/// Adds a matrix product to its result, so that a launch too many or too few would show.
struct Multiply : Kernel {
  explicit Multiply(int side) : n(side) {
    for (int index = 0; float& value : a.write()) value = float(index++ % 3 == 0);
  }
  void run() override {
    const int column = getGlobalId(0), row = getGlobalId(1);
    float total = 0;
    for (int k = 0; k < n; ++k) total += a[row * n + k] * a[k * n + column];
    sum[row * n + column] += int(total);
  }

  Profile launch(int passes = 1) {
    launches += passes;
    return execute(Range::create2D(n, n), passes).getProfile();
  }

  void expectRightSums() const {
    const std::span<const float> factor = a.read();
    for (int index = 0; index < n * n; index += 97) {
      float total = 0;
      for (int k = 0; k < n; ++k) total += factor[index / n * n + k] * factor[k * n + index % n];
      ASSERT_EQ(sum.read()[index], launches * int(total)) << "at " << index;
    }
  }

  int n;
  int launches = 0;
  Buffer<float> a{n * n};
  Buffer<int> sum{n * n};
};

class Tuning : public testing::Test {
protected:
  /// Returns the log.
  std::string run(Environment environment, const std::function<void()>& body) const {
    environment.insert(
        {{"KILN_CACHE_DIR", cache_.path()}, {"KILN_DEVICE", "opencl"}, {"KILN_LOG", "debug"}});
    std::string log = inFreshProcess(environment, body);
    EXPECT_THAT(log, Not(HasSubstr("warning")));
    return log;
  }

  /// Long enough to be worth merging on the device.
  static int longSide() {
    const Device device = getDefaultDevice();
    return device.getKind() == DeviceKind::Gpu ? 1024 : 512 + 32 * device.getComputeUnits();
  }

private:
  TemporaryDirectory cache_;
};

TEST_F(Tuning, RealLaunchesTryCandidatesAndTheWinnerOutlivesTheProcess) {
  const std::string first = run({}, [] {
    Multiply kernel(longSide());
    Profile profile = kernel.launch();
    EXPECT_TRUE(profile.device.isOpenCL());
    EXPECT_NE(profile.mergedItems, unmerged);
    std::set shapes{profile.mergedItems};
    for (int passes = 1; profile.isTuning; passes = passes % 3 + 1) {
      profile = kernel.launch(passes);
      EXPECT_EQ(profile.compileTime.count(), 0) << "a launch waited for a candidate";
      shapes.insert(profile.mergedItems);
    }
    EXPECT_GT(shapes.size(), 1U);
    kernel.expectRightSums();
  });
  EXPECT_THAT(first, ContainsRegex("freed [1-9][0-9]* losing programs"));
  const std::size_t start = first.find("kiln: chose ");
  ASSERT_NE(start, std::string::npos) << first;
  const std::string winner = first.substr(start + 12, first.find(" for '", start) - start - 12);

  const std::string second = run({}, [] {
    Multiply kernel(longSide());
    EXPECT_FALSE(kernel.launch().isTuning);
    kernel.expectRightSums();
  });
  EXPECT_THAT(second, AllOf(HasSubstr("runs as " + winner), Not(HasSubstr("from source"))));

  const std::string third = run({}, [] {
    Multiply kernel(longSide());
    kernel.compile();
    while (kernel.launch().isTuning) continue;
    kernel.expectRightSums();
  });
  // Unless it is the plain program, which compile() loads, the winner is loaded in the background.
  const std::string afterChoice = third.substr(third.find("runs as " + winner));
  EXPECT_EQ(afterChoice.find("loaded") == std::string::npos, winner == "plain") << third;
}

TEST_F(Tuning, TurnedOffItKeepsTheGuess) {
  const std::string log = run({{"KILN_TUNE", "off"}}, [] {
    Multiply kernel(longSide());
    const Profile first = kernel.launch();
    EXPECT_NE(first.mergedItems, unmerged);
    EXPECT_FALSE(first.isTuning);
    EXPECT_EQ(kernel.launch(5).mergedItems, first.mergedItems);
    kernel.expectRightSums();
  });
  EXPECT_EQ(occurrences(log, "kiln: built "), 1U);
}

TEST_F(Tuning, AShortLaunchRunsAsItIs) {
  const std::string log = run({}, [] { EXPECT_EQ(Multiply(8).launch().mergedItems, unmerged); });
  EXPECT_THAT(log, HasSubstr("merging is not expected to speed up this launch"));
}

TEST_F(Tuning, AfterCompileALongLaunchIsMergedAndWaitsForNoBuild) {
  run({}, [] {
    Multiply kernel(longSide());
    kernel.compile();
    const Profile profile = kernel.launch();
    EXPECT_NE(profile.mergedItems, unmerged);
    EXPECT_EQ(profile.compileTime.count(), 0);
    kernel.expectRightSums();
  });
}

TEST_F(Tuning, CompileDoesNotMindMembersThatAreNotSetYet) {
  struct Settings {
    std::vector<int> values{1, 2, 3};
    int factor = 5;
  };
  run({}, [] {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing is ever at this address
    std::reference_wrapper<Settings> settings = *reinterpret_cast<Settings*>(alignof(Settings));
    auto kernel = makeKernel([&](int i) { settings.get().values[i] *= settings.get().factor; });
    kernel.compile();
    Settings real;
    settings = real;
    EXPECT_EQ(kernel.execute(3).getProfile().compileTime.count(), 0);
    EXPECT_THAT(real.values, ElementsAre(5, 10, 15));
  });
}

TEST_F(Tuning, AProcessCanEndWhileCandidatesAreBeingBuilt) {
  run({{"POCL_KERNEL_CACHE", "0"}}, [] {
    Multiply kernel(longSide());
    const auto guess = kernel.launch().mergedItems;
    for (Profile last = kernel.launch(); last.isTuning && last.mergedItems == guess;)
      last = kernel.launch();
  });
}

TEST_F(Tuning, ScalarsAndSizesThatKeepChangingStopCausingBuilds) {
  const std::string log = run({{"KILN_MERGE", "4"}}, [] {
    const std::vector<unsigned> in = counting(1000);
    std::vector<unsigned> out(500);
    for (int step = 0; step < 200; ++step) {
      const int shift = step / 4 * 4, size = 512 - 16 - step;
      auto kernel = makeKernel([&](int i) { out[i] = in[i + shift]; });
      EXPECT_THAT(kernel.execute(size).getProfile().mergedItems, ElementsAre(4, 1, 1));
      ASSERT_TRUE(std::equal(out.begin(), out.begin() + size, in.begin() + shift)) << step;
    }
  });
  EXPECT_THAT(occurrences(log, "kiln: built "), Le(4U));
}

TEST_F(Tuning, TheLogSaysWhyItemsAreNotMerged) {
  const std::string log = run({{"KILN_MERGE", "2"}}, [] {
    std::vector<int> values(64);
    parallelFor(64, [&](int i) { values[i] = groupReduce(i); });
    const std::span<int> from(values), to(values);
    parallelFor(64, [=](int i) {
      to[i] = 1;
      to[i] += from[i];
    });
  });
  EXPECT_THAT(log, AllOf(HasSubstr("not merged: it uses a group function"),
                         HasSubstr("not merged: its data overlaps")));
}

TEST_F(Tuning, TheProgramThatRanIsPrintedOnce) {
  const auto launchTwice = [] {
    Multiply kernel(8);
    kernel.launch();
    kernel.launch();
  };
  const std::string merged =
      run({{"KILN_PRINT_PROGRAMS", "1"}, {"KILN_MERGE", "2x4"}}, launchTwice);
  EXPECT_EQ(occurrences(merged, "__kernel void"), 1U);
  EXPECT_THAT(merged, HasSubstr("now runs this program:\n// Merged by Kiln as 2x4x1."));
  EXPECT_THAT(run({{"KILN_PRINT_PROGRAMS", "1"}, {"KILN_MERGE", "off"}}, launchTwice),
              HasSubstr("now runs this program:\n// Translated by Kiln"));
  EXPECT_THAT(run({{"KILN_MERGE", "2x4"}}, launchTwice), Not(HasSubstr("__kernel")));
}

TEST_F(Tuning, AMalformedShapeIsNamedAndIgnored) {
  const std::string log = inFreshProcess({{"KILN_MERGE", "4x"}, {"KILN_DEVICE", "opencl"}}, [] {
    EXPECT_EQ(Multiply(8).launch().mergedItems, unmerged);
  });
  EXPECT_THAT(log, HasSubstr("ignoring KILN_MERGE=4x: expected"));
}

TEST_F(Tuning, FastestTriesEachDeviceAndRemembersTheWinner) {
  const Environment fastest{{"KILN_DEVICE", "Fastest"}};
  const std::string log = run(fastest, [] {
    Multiply kernel(24);
    std::set<std::string> tried;
    for (int launch = 0; launch < 20; ++launch) tried.insert(kernel.launch().device.getName());
    EXPECT_EQ(tried.size(), Device::all().size() - 1) << "all but the sequential device";
    kernel.expectRightSums();
  });
  EXPECT_THAT(log, ContainsRegex("Multiply' is fastest on "));
  run(fastest, [] {
    Multiply kernel(24);
    EXPECT_FALSE(kernel.launch().isTuning);
    kernel.expectRightSums();

    kernel.setDevice(Device::sequential());
    EXPECT_EQ(kernel.launch().device, Device::sequential());
    int count = 0;
    parallelFor(1, [&](int) KILN_HOST_ONLY { ++count; });
    EXPECT_EQ(count, 1);
  });
}

} // namespace
} // namespace kiln::test
