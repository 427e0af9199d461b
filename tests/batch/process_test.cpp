// What a `Batch` asks of the driver, and what happens when that fails or the process ends.
#include "fusing.hpp"
#include "process/fake_driver.hpp"
#include "process/fresh_process.hpp"
#include "support/helpers.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <thread>

namespace kiln::test {
namespace {

using testing::ContainsRegex;

constexpr int count = 64;
using Words = Buffer<unsigned>;

void addTo(const Words& out, const Words& in, unsigned amount) {
  parallelFor(count, [&](int i) { out[i] += in[i] + amount; });
}

void doubleInto(const Words& out, const Words& in) {
  parallelFor(count, [&](int i) { out[i] = 2 * in[i]; });
}

void addCoefficient(const Words& out, const std::vector<unsigned>& coefficients) {
  parallelFor(count, [&](int i) { out[i] += coefficients[i % 2]; });
}

std::string onDevice(Environment environment, const std::function<void()>& body) {
  environment.insert({{"KILN_DEVICE", "opencl"}, {"KILN_ZERO_COPY", "0"}});
  return inFreshProcess(environment, body);
}

TEST(Queue, TemporariesCostNoWaitNoZerosAndNoMemory) {
  onDevice({{"KILN_FUSE", "off"}}, [] {
    const Words in(counting(count)), total(count);
    const std::vector<unsigned> coefficients{1, 1};
    Batch batch;
    const auto step = [&] {
      const Words doubled(count);
      doubleInto(doubled, in);
      addTo(total, doubled, 0);
      addCoefficient(total, coefficients);
    };
    step();
    const auto calls = [] {
      return std::array{callsTo("clFinish"), callsTo("clEnqueueFillBuffer"),
                        callsTo("clCreateBuffer"), callsTo("clEnqueueWriteBuffer")};
    };
    const auto before = calls();
    for (int round = 1; round < 100; ++round) step();
    EXPECT_EQ(calls(), before);
    batch.wait();
    EXPECT_EQ(callsTo("clFinish"), before[0] + 1);
    EXPECT_EQ(total.read()[3], 700U);
  });
}

TEST(Queue, ALongBatchWaitsNowAndThen) {
  onDevice({{"KILN_FUSE", "off"}}, [] {
    const Words in(count), total(count);
    const Batch batch;
    for (int step = 0; step < 5000; ++step) addTo(total, in, 1);
    EXPECT_THAT(callsTo("clFinish"), AllOf(testing::Ge(4U), testing::Le(6U)));
    EXPECT_THAT(contents(total), Each(5000U));
  });
}

/// The order of its launches shows in the result. They drop more `Buffer`s than the pool keeps.
void runLongChain(int steps) {
  const Words total(count), ones(count);
  ones.fill(1);
  unsigned expected = 0;
  for (int step = 0; step < steps; ++step, expected = 3 * expected + unsigned(step)) {
    const Words doubled(step % 50 == 49 ? 64 * step : count);
    doubleInto(doubled, total);
    addTo(total, doubled, unsigned(step) + 1);
    if (step % 70 == 69) addCoefficient(ones, {unsigned(step), 0});
  }
  std::exception_ptr error;
  std::thread([&] {
    try {
      EXPECT_THAT(contents(total), Each(expected));
    } catch (const DeviceError&) {
      error = std::current_exception();
    }
  }).join();
  if (error) std::rethrow_exception(error);
}

TEST(Queue, AnotherThreadSendsALongRunAndLosesNothingSilently) {
  onDevice({{"KILN_FUSE", "off"}, {"KILN_THREADS", "2"}}, [] {
    FakeDriver& driver = fakeDriver();
    // The reader makes one call. Whether launches come quickly enough depends on the machine's
    // load.
    int rounds = 0;
    for (; driver.callsOnOtherThreads <= rounds + 100 && rounds < 200; ++rounds) {
      const Batch batch;
      runLongChain(4000);
    }
    EXPECT_GT(driver.callsOnOtherThreads, rounds + 100);
    for (long call = 100; call < 400 && !HasFailure(); call += 7) {
      driver.callsUntilFailure = call;
      try {
        Batch batch;
        runLongChain(150);
        batch.wait();
      } catch (const DeviceError& error) {
        EXPECT_THAT(error.what(), HasSubstr("failed with CL_"));
      }
      driver.repair();
    }
  });
}

TEST(Queue, ShortAsynchronousLaunchesShareTheirWaits) {
  onDevice({}, [] {
    const Words total(count);
    auto kernel = makeKernel([&](int i) { ++total[i]; });
    // Whether a launch counts as short depends on the machine's load, so this is tried again.
    constexpr unsigned burst = 200;
    unsigned launches = 0;
    bool hasShared = false;
    for (; !hasShared && launches < 500 * burst; launches += burst) {
      const auto before = callsTo("clFinish");
      std::vector<Event> events(burst);
      for (Event& event : events) event = kernel.executeAsync(count);
      for (Event& event : events) event.wait();
      hasShared = callsTo("clFinish") - before < burst / 2;
    }
    EXPECT_TRUE(hasShared);
    EXPECT_THAT(contents(total), Each(launches));
  });
}

TEST(Queue, ARecurringSequenceIsFusedInTheBackgroundAndMeasured) {
  const std::string log = onDevice({{"KILN_LOG", "debug"}}, [] {
    const Words in(count), total(count);
    unsigned steps = 0;
    const Batch batch;
    for (; detail::fusedLaunchCount() < 5 * 256; ++steps) addTo(total, in, 1);
    EXPECT_LT(callsTo("clEnqueueNDRangeKernel"), steps - 1000);
    EXPECT_THAT(contents(total), Each(steps));
  });
  EXPECT_THAT(log, ContainsRegex("kiln: fused 'lambda at process_test.cpp:[0-9]+' in a loop"));
  EXPECT_THAT(log, HasSubstr("fused: a launch took"));
}

TEST(Queue, TheLogSaysWhyLaunchesAreNotFused) {
  const std::string log = onDevice({{"KILN_LOG", "debug"}}, [] {
    const Words left(count), right(count);
    const Batch batch;
    doubleInto(left, right);
    parallelFor(count, [&](int i) { right[i] = left[count - 1 - i]; });
    parallelFor(count / 2, [&](int i) { right[i] = 1; });
  });
  EXPECT_THAT(log, AllOf(HasSubstr("its items may depend on others through 'left'"),
                         HasSubstr("their ranges differ")));
}

TEST(Queue, AUnitsKernelsAreBuiltTogether) {
  onDevice({{"KILN_CACHE_SIZE", "0"}}, [] {
    const Words in(counting(count)), out(count);
    addTo(out, in, 1);
    doubleInto(in, out);
    addCoefficient(in, {5, 7});
    EXPECT_EQ(callsTo("clBuildProgram"), 1U);
    EXPECT_EQ(in.read()[3], 15U);
  });
}

TEST(Queue, ShortLaunchesOnAGpuWaitForNoMergedProgramButEarnOne) {
  onDevice({{"KILN_FUSE", "off"}, {"KILN_CACHE_SIZE", "0"}}, [] {
    fakeDriver().isGpu = true;
    // The cost model expects some tens of microseconds.
    const int items = getDefaultDevice().getComputeUnits() << 17;
    const Words in(items), out(items);
    in.fill(1);
    auto add = makeKernel([&](int i) { out[i] += in[i]; });
    const Batch batch;
    unsigned launches = 0;
    const auto launch = [&] {
      ++launches;
      return add.execute(items).getProfile();
    };
    Profile profile = launch();
    EXPECT_THAT(profile.mergedItems, Each(1));
    while (profile.isTuning && profile.mergedItems == std::array{1, 1, 1}) {
      profile = launch();
      EXPECT_EQ(profile.compileTime.count(), 0);
    }
    EXPECT_THAT(profile.mergedItems, Not(Each(1)));
    EXPECT_THAT(contents(out), Each(launches));
  });
}

TEST(Statistics, NameEachKernelAndEachFetch) {
  const std::string table = onDevice({{"KILN_STATS", "1"}, {"KILN_FUSE", "always"}}, [] {
    const Words in(counting(count)), total(count);
    const Batch batch;
    for (int step = 0; step < 7; ++step) addTo(total, in, 1);
    EXPECT_EQ(total.read(2, 3)[0], 21U);
  });
  EXPECT_THAT(table,
              ContainsRegex("lambda at process_test.cpp:[0-9]+ .* 7 +7 +[1-9][0-9]* +256 +0\n"));
  EXPECT_THAT(table, ContainsRegex("Buffer::read +out +1 +12\n"));
}

TEST(Ending, AProcessMayExitInABatch) {
  for (const char* setting : {"off", "always"}) {
    onDevice({{"KILN_FUSE", setting}}, [] {
      static const Words in(count), total(count);
      static const Batch batch;
      for (int step = 0; step < 200; ++step) addTo(total, in, 1);
    });
  }
}

TEST(Ending, AChildSeesWhatThePoolWasHolding) {
  inFreshProcess({{"KILN_DEVICE", "threads"}, {"KILN_SIMD", "baseline"}, {"KILN_FUSE", "always"}},
                 [] {
                   const Words in(count), total(count);
                   const Batch batch;
                   for (int step = 0; step < 3; ++step) addTo(total, in, 1);
                   EXPECT_EQ(detail::fusedLaunchCount(), 0U);
                   if (fork() == 0) _exit(int(total.read()[0]));
                   int status = 0;
                   wait(&status);
                   EXPECT_EQ(WEXITSTATUS(status), 3);
                 });
}

/// Expects the right result, unless a `DeviceError` ends it.
void runScenario(const Words& shared, bool readsOnAnotherThread) {
  const Words in(counting(count)), total(count);
  std::vector<unsigned> coefficients{1, 1};
  const Batch batch;
  for (const unsigned amount : {1U, 5U, 2U}) addTo(total, in, amount);
  in.fill(1);
  addCoefficient(total, coefficients);
  {
    const Words doubled(count);
    doubleInto(doubled, shared);
    addTo(total, doubled, 0);
  }
  std::exception_ptr error;
  const auto check = [&] {
    try {
      makeKernel([&](int i) { coefficients[i] = total[i] + in[i]; }).execute(2, 4);
      EXPECT_THAT(coefficients, ElementsAre(10, 15));
      EXPECT_EQ(total.read()[9], 54U);
    } catch (const DeviceError&) {
      error = std::current_exception();
    }
  };
  readsOnAnotherThread ? std::thread(check).join() : check();
  if (error) std::rethrow_exception(error);
}

class FailingDriver : public testing::TestWithParam<std::tuple<const char*, const char*>> {};
INSTANTIATE_TEST_SUITE_P(ZeroCopyAndFuse, FailingDriver,
                         testing::Combine(testing::Values("0", "1"),
                                          testing::Values("off", "always")));

TEST_P(FailingDriver, LosesNothingSilently) {
  const auto [zeroCopy, fuse] = GetParam();
  inFreshProcess({{"KILN_ZERO_COPY", zeroCopy},
                  {"KILN_FUSE", fuse},
                  {"KILN_SIMD", "off"},
                  {"KILN_LOG", "off"}},
                 [] {
                   FakeDriver& driver = fakeDriver();
                   const Words shared(counting(count));
                   runScenario(shared, false);
                   int errors = 0;
                   for (const int mode : {0, 1, 2, 3}) {
                     driver.staysBroken = mode % 2 != 0;
                     for (long call = 0; !HasFailure(); ++call) {
                       SCOPED_TRACE("mode " + std::to_string(mode) + ", failing call " +
                                    std::to_string(call));
                       driver.callsUntilFailure = call;
                       try {
                         runScenario(shared, mode / 2 != 0);
                       } catch (const DeviceError& error) {
                         EXPECT_THAT(error.what(), HasSubstr("failed with CL_"));
                         ++errors;
                       }
                       const bool hasFailed = driver.hasFailed;
                       driver.repair();
                       runScenario(shared, false);
                       if (!hasFailed) break;
                     }
                   }
                   EXPECT_GT(errors, 0);
                 });
}

TEST(LostLaunches, AreThrownOnceOrElsePrinted) {
  const std::string printed = onDevice({{"KILN_FUSE", "always"}}, [] {
    const Words in(count), total(count), unrelated(count);
    auto kernel = makeKernel([&](int i) { ++total[i]; });
    const auto lose = [&](const std::function<void(Batch&)>& collect) {
      Batch batch;
      addTo(total, in, 1);
      kernel.execute(count);
      fakeDriver().staysBroken = true;
      fakeDriver().callsUntilFailure = 0;
      collect(batch);
    };
    const auto expectOnce = [&](const std::function<void(Batch&)>& collect) {
      lose([&](Batch& batch) {
        EXPECT_THAT(thrown<DeviceError>([&] { collect(batch); }),
                    HasSubstr("queued launches were lost"));
        fakeDriver().repair();
        total.fill(0);
      });
    };
    expectOnce([](Batch& batch) { batch.wait(); });
    expectOnce([&](Batch&) { total.read(); });
    expectOnce([&](Batch&) { unrelated.read(); });
    expectOnce([&](Batch&) { (void)kernel.getProfile(); });
    std::fputs("collected\n", stderr);
    lose([](Batch&) {});
    fakeDriver().repair();
    EXPECT_THROW(total.read(), DeviceError);
  });
  EXPECT_THAT(printed.substr(printed.find("collected")),
              HasSubstr("error in a Batch that nobody waited for"));
}

} // namespace
} // namespace kiln::test
