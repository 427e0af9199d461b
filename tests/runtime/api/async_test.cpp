// Asynchronous launches, cancelling, and launches from many threads.
#include "support/kernels.hpp"
#include "support/on_devices.hpp"

#include <climits>
#include <thread>

namespace kiln::test {
namespace {

void waitForPass(const Kernel& kernel, int pass) {
  while (kernel.getCurrentPass() < pass) std::this_thread::yield();
}

KILN_DEVICE_SUITE(Async, Device::all());

TEST_P(Async, LaunchesKeepTheirOrder) {
  const WordBuffer value(1000);
  Assign<WordBuffer> twice({value, value, 2});
  Add<WordBuffer> increment({value, value, 0});
  std::vector<Event> events;
  unsigned expected = 0;
  for (int k = 0; k < 300; ++k) {
    events.push_back(twice.executeAsync(1000));
    events.push_back(increment.executeAsync(1000));
    expected = expected * 2 + 1 + 1;
  }
  events.back().wait();
  for (const Event& event : events) ASSERT_TRUE(event.isDone());
  EXPECT_THAT(contents(value), Each(expected));
  EXPECT_EQ(twice.getProfile().device, device());
}

TEST_P(Async, ALaunchFirstCompletesThoseThatOverlapIt) {
  Words a(1000);
  Words b(1000);
  Words zeros(1000);
  Add<> slow({a, zeros, 0});
  const Event pending = slow.executeAsync(1000, 200);
  Assign<>({b, a, 1}, Device::sequential()).execute(1000);
  EXPECT_TRUE(pending.isDone());
  EXPECT_THAT(b, Each(201U));
}

TEST_P(Async, AnUntranslatedKernelWaitsForWhatIsPending) {
  Words a(1000);
  Words zeros(1000);
  Add<> slow({a, zeros, 0});
  const Event pending = slow.executeAsync(1000, 200);
  unsigned seen = 0;
  makeKernel([&] { seen = a[999]; }).setDevice(Device::sequential()).execute(1);
  EXPECT_EQ(seen, 200U);
}

TEST_P(Async, TheHostWaitsForABufferThatIsBeingWritten) {
  const WordBuffer value(1000);
  value[0] = 5;
  Add<WordBuffer> slow({value, value, 0});
  const Event pending = slow.executeAsync(1000, 200);
  EXPECT_EQ(value[0], 205U);
}

TEST_P(Async, AnEventWaitsWhenDestroyed) {
  Count count({});
  {
    const Event event = count.executeAsync(100, 50);
  }
  EXPECT_EQ(count.total, 5000U);
}

TEST_P(Async, CancelStopsBetweenPassesAndOnlyThatExecution) {
  Add<Words> add({Words(300), Words(300), 0});
  std::thread canceller([&] {
    waitForPass(add, 3);
    add.cancel();
  });
  add.execute(300, INT_MAX);
  canceller.join();
  const auto passes = static_cast<unsigned>(add.getCurrentPass() + 1);
  EXPECT_THAT(add.out, Each(passes));

  add.cancel();
  add.execute(300, 5);
  EXPECT_THAT(add.out, Each(passes + 5));
}

TEST_P(Async, ManyThreadsMayWriteTheirOwnPartsOfOneContainer) {
  constexpr int threadCount = 6;
  Words shared(std::size_t{threadCount} * 100);
  Words ones(shared.size(), 1);
  const WordBuffer buffer(shared.size());
  {
    std::vector<std::jthread> threads;
    threads.reserve(threadCount);
    for (int t = 0; t < threadCount; ++t) {
      threads.emplace_back([&, mine = Range(100).withOffset(t * 100)] {
        for (int k = 0; k < 20; ++k) {
          Add<>({shared, ones, 1}).execute(mine);
          Add<WordBuffer>({buffer, buffer, 0}).executeAsync(mine).wait();
          Count own({});
          EXPECT_EQ(own.execute(10).getProfile().device, device());
          EXPECT_EQ(own.total, 10U);
        }
      });
    }
  }
  EXPECT_THAT(shared, Each(40U));
  EXPECT_THAT(contents(buffer), Each(20U));
}

TEST_P(Async, AHostKernelMayLaunchOnAnyDevice) {
  Words shared(800);
  Words ones(800, 1);
  auto outer = makeKernel([&, inner = device()](int part) {
    Add<>({shared, ones, 1}, inner).executeAsync(Range(100).withOffset(part * 100)).wait();
  });
  outer.setDevice(Device::threadPool());
  const Event first = outer.executeAsync(8);
  const Event second = outer.executeAsync(8);
  Add<>({shared, ones, 1}).execute(800);
  EXPECT_THAT(shared, Each(6U));
}

KILN_DEVICE_SUITE(Concurrent, concurrentDevices());

TEST_P(Concurrent, ExecuteAsyncReturnsWhileTheKernelRuns) {
  Count count({});
  Event event = count.executeAsync(10, INT_MAX);
  waitForPass(count, 2);
  EXPECT_FALSE(event.isDone());

  // Neither another thread's launch nor a member that the kernel leaves alone is disturbed.
  std::thread([] { EXPECT_EQ(Count({}).execute(1).getCurrentPass(), 0); }).join();
  count.untouched = 42;
  count.cancel();
  event.wait();
  EXPECT_EQ(count.total, 10U * (count.getCurrentPass() + 1));
  EXPECT_EQ(count.untouched, 42U);
}

TEST(FunctionKernel, WaitsForItsLaunchesBeforeItsCapturesAreDestroyed) {
  int total = 0;
  const Event event = makeKernel([&total, steps = std::vector{2}] { atomicAdd(total, steps[0]); })
                          .setDevice(Device::threadPool())
                          .executeAsync(100, 100);
  EXPECT_EQ(total, 20'000);
}

} // namespace
} // namespace kiln::test
