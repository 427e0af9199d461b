// Kernels that were not translated, on the devices that run the host compiler's code.
#include "support/on_devices.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>
#include <thread>

namespace kiln::test {
namespace {

KILN_DEVICE_SUITE(HostKernels, hostDevices());

TEST_P(HostKernels, FunctionsGetTheIdTypesThatTheyAskFor) {
  std::int64_t sum = 0;
  parallelFor(Range(3).withOffset(5'000'000'000), [&](std::int64_t i) { atomicAdd(sum, i); });
  EXPECT_EQ(sum, 15'000'000'003);

  sum = 0;
  parallelFor(Range::create2D(2, 3).withOffset(-1, 1LL << 40), [&](auto x, std::size_t y) {
    static_assert(std::is_same_v<decltype(x), int>);
    atomicAdd(sum, x + static_cast<std::int64_t>(y >> 40));
  });
  EXPECT_EQ(sum, 3);

  sum = 0;
  parallelFor(256, [&](std::uint8_t i) { atomicAdd(sum, i); });
  parallelFor(Range(1).withOffset(INT32_MAX), [&](int i) { atomicAdd(sum, i); });
  parallelFor(Range::create3D(2, 2, 2), [&] { atomicAdd(sum, getGlobalId(2)); });
  EXPECT_EQ(sum, 255LL * 128 + INT32_MAX + 4);
}

TEST_P(HostKernels, IdsThatDoNotFitAreARangeError) {
  EXPECT_THROW(parallelFor(257, [](std::uint8_t) {}), RangeError);
  EXPECT_THROW(parallelFor(Range(1).withOffset(-1), [](std::size_t) {}), RangeError);
  EXPECT_THAT(thrown<RangeError>([] { parallelFor(Range::create2D(2, 2), [](int) {}); }),
              HasSubstr("2 dimensions"));

  int sum = 0;
  EXPECT_THAT(thrown<RangeError>(
                  [&] { parallelFor(5'000'000'000, [&] { atomicAdd(sum, 1 + getGlobalId()); }); }),
              HasSubstr("getGlobalId<std::int64_t>"));
  EXPECT_EQ(sum, 0);
}

TEST_P(HostKernels, AllItemsShareOneObject) {
  struct Tally : Kernel {
    int total = 0;
    void run() override { atomicAdd(total, getGlobalSize() + getGlobalSize(5) + getGlobalId(5)); }
  } tally;
  tally.execute(100);
  EXPECT_EQ(tally.total, 100 * 101);

  int last = 0;
  makeKernel([&last, calls = 0]() mutable { atomicMax(last, atomicAdd(calls, 1)); }).execute(50, 2);
  EXPECT_EQ(last, 99);
}

TEST_P(HostKernels, AThrowNamesTheKernelAndTheItem) {
  struct Picky : Kernel {
    void run() override {
      if (getGlobalId(0) == 33 && getGlobalId(1) == 7) throw std::out_of_range("too far");
    }
  } picky;
  for (const Range& range : {Range::create2D(64, 8), Range::create2D(64, 8, 8, 4)}) {
    EXPECT_THAT(thrown<KernelError>([&] { picky.execute(range, 3); }),
                AllOf(HasSubstr("Picky"), HasSubstr("(33, 7)"), HasSubstr("too far")));
    EXPECT_EQ(picky.getCurrentPass(), 0);
  }
  EXPECT_THAT(thrown<KernelError>([] {
                parallelFor(1000, [](int i) {
                  if (i == 777) throw 1.5;
                });
              }),
              AllOf(HasSubstr("777"), HasSubstr("double")));
}

TEST_P(HostKernels, BarriersOrderAGroupsWrites) {
  for (const int group : {1, 2, 6, 256}) {
    std::vector<int> sums(std::size_t(group) * 5);
    const Local<int> scratch(group);
    parallelFor(Range::create(sums.size(), group), [&](int i) {
      const int me = getLocalId();
      scratch[me] = 1;
      for (int gap = 1; gap < getLocalSize(); gap *= 2) {
        localBarrier();
        const int before = me >= gap ? scratch[me - gap] : 0;
        groupBarrier();
        scratch[me] += before;
      }
      sums[getGlobalId()] = scratch[me] + 1000 * (i / group - getGroupId());
    });
    for (int i = 0; i < std::ssize(sums); ++i) ASSERT_EQ(sums[i], i % group + 1);
  }
}

TEST_P(HostKernels, OnlySomeGroupsNeedReachABarrier) {
  int items = 0;
  parallelFor(Range::create3D(8, 4, 4, 2, 2, 2), [&] {
    if (getGroupId() % 2 == 1) globalBarrier();
    atomicAdd(items, 1);
  });
  EXPECT_EQ(items, 128);
}

TEST_P(HostKernels, ItemsThatDisagreeAboutABarrierAreAnError) {
  const auto errorOf = [](auto body) {
    return thrown<KernelError>([&] { parallelFor(Range::create(8, 8), body); });
  };
  const auto names = [](const char* item) {
    return AllOf(HasSubstr(item), HasSubstr("same barriers"));
  };
  EXPECT_THAT(errorOf([](int i) {
                if (i != 5) groupBarrier();
              }),
              names("item 5"));
  EXPECT_THAT(errorOf([](int i) {
                if (i == 3) groupBarrier();
              }),
              names("item 3"));
  EXPECT_THAT(errorOf([](int i) {
                for (int k = 0; k < 1 + i / 7; ++k) groupBarrier();
              }),
              names("item 7"));
  const auto twoBarriers = [](int i) {
    if (i < 4) return groupBarrier();
    groupBarrier();
  };
  EXPECT_THAT(errorOf(twoBarriers), names("item 4"));
}

TEST_P(HostKernels, AFailureUnwindsTheItemsWaitingAtABarrier) {
  for (const int failing : {0, 5, 15}) {
    const auto token = std::make_shared<int>();
    int pastBarrier = 0;
    const std::string error = thrown<KernelError>([&] {
      parallelFor(Range::create(16, 16), [&](int i) {
        const std::vector held{token};
        groupBarrier();
        if (i == failing) throw std::runtime_error("no");
        groupBarrier();
        ++pastBarrier;
      });
    });
    EXPECT_THAT(error, HasSubstr("item " + std::to_string(failing) + ":"));
    EXPECT_EQ(token.use_count(), 1);
    EXPECT_EQ(pastBarrier, 0);
  }
}

TEST_P(HostKernels, EachItemKeepsItsOwnCaughtException) {
  std::vector<int> seen(8);
  parallelFor(Range::create(8, 8), [&](int i) {
    try {
      throw i + 1;
    } catch (int) {
      groupBarrier();
      try {
        throw;
      } catch (int value) {
        seen[i] = value;
      }
    }
  });
  EXPECT_THAT(seen, ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
}

TEST_P(HostKernels, AKernelMayLaunchAnother) {
  std::vector<int> totals(8);
  const Local<int> mine(4);
  parallelFor(Range::create(8, 4), [&](int i) {
    mine[getLocalId()] = i;
    groupBarrier();
    auto inner = makeKernel([&](int k) {
      mine[getLocalId()] = k;
      groupBarrier();
      atomicAdd(totals[i], mine[1 - getLocalId()]);
    });
    inner.execute(Range::create(10, 2));
    inner.executeAsync(Range::create(10, 2)).wait();
    groupBarrier();
    totals[getGlobalId()] += mine[getLocalId()];
  });
  EXPECT_THAT(totals, ElementsAre(90, 91, 92, 93, 94, 95, 96, 97));
}

TEST_P(HostKernels, AtomicsLoseNothing) {
  float sum = 0;
  double least = NAN;
  std::int64_t most = 0;
  unsigned ored = 0;
  unsigned anded = ~0U;
  unsigned xored = 0;
  int down = 0;
  int winners = 0;
  int flag = 0;
  parallelFor(4097, [&](int i) {
    atomicAdd(sum, 0.5F);
    atomicMin(least, 5.0 - i);
    atomicMax(most, std::int64_t{i} << 32);
    atomicOr(ored, i);
    atomicAnd(anded, ~(1U << i % 31));
    atomicXor(xored, i);
    atomicSub(down, 2);
    if (atomicCompareExchange(flag, 0, 9) == 0) atomicAdd(winners, 1);
  });
  EXPECT_EQ(sum, 2048.5F);
  EXPECT_EQ(least, -4091);
  EXPECT_EQ(most, 4096LL << 32);
  EXPECT_EQ(ored, 8191U);
  EXPECT_EQ(anded, 1U << 31);
  EXPECT_EQ(xored, 4096U);
  EXPECT_EQ(down, -8194);
  EXPECT_EQ(winners, 1);
  EXPECT_EQ(atomicExchange(flag, 4), 9);
  EXPECT_EQ(atomicLoad(flag), 4);
}

TEST(SequentialDevice, StaysOnTheCallingThread) {
  std::set<std::thread::id> threads;
  auto kernel = makeKernel([&] { threads.insert(std::this_thread::get_id()); });
  kernel.setDevice(Device::sequential()).execute(1000).executeAsync(1000).wait();
  EXPECT_THAT(threads, ElementsAre(std::this_thread::get_id()));
}

TEST(ThreadPool, RunsItemsOnAllItsThreadsAtOnce) {
  const int threads = Device::threadPool().getComputeUnits();
  std::atomic<int> arrived = 0;
  auto kernel = makeKernel([&] {
    ++arrived;
    while (arrived < threads) std::this_thread::yield();
  });
  kernel.setDevice(Device::threadPool()).execute(threads);
  EXPECT_EQ(arrived, threads);
}

TEST(Local, RefusesAnImpossibleSize) {
  EXPECT_THROW(Local<int>(-1), RangeError);
  EXPECT_THROW(Local<int>(INT64_MAX), RangeError);
}

} // namespace
} // namespace kiln::test
