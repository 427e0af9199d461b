// Local memory, barriers and atomics.
#include "on_device.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <numeric>

namespace {

CONFORMANCE_SUITE(Groups);

struct PrefixSum : kiln::Kernel {
  std::vector<int> values;
  kiln::Local<int> scratch{64};
  void run() override {
    const int me = getLocalId();
    scratch[me] = values[getGlobalId()];
    for (int gap = 1; gap < getLocalSize(); gap *= 2) {
      localBarrier();
      const int before = me >= gap ? scratch[me - gap] : 0;
      localBarrier();
      scratch[me] += before;
    }
    values[getGlobalId()] = scratch[me];
  }
};

TEST_P(Groups, ScanInGroupsOfSeveralSizes) {
  PrefixSum prefix;
  for (const int group : {64, 256, 6}) {
    prefix.values.assign(group * 5UL, 1);
    prefix.scratch = kiln::Local<int>(group);
    execute(prefix, kiln::Range::create(group * 5, group));
    for (int i = 0; i < group * 5; ++i) ASSERT_EQ(prefix.values[i], i % group + 1) << group;
  }
}

TEST_P(Groups, TilesInTwoDimensions) {
  std::vector<int> image(384), mirrored(384);
  std::iota(image.begin(), image.end(), 0);
  const kiln::Local<int> tile{8 * 4};
  launch(kiln::Range::create2D(32, 12, 8, 4), [&](int x, int y) {
    const int slot = kiln::getLocalId(1) * 8 + kiln::getLocalId(0);
    tile[slot] = image[y * 32 + x];
    kiln::localBarrier();
    mirrored[y * 32 + x] = tile[31 - slot];
  });
  for (int y = 0; y < 12; ++y)
    for (int x = 0; x < 32; ++x) ASSERT_EQ(mirrored[y * 32 + x], (y ^ 3) * 32 + (x ^ 7));
}

TEST_P(Groups, GroupIdsStartAtZeroUnderAnOffset) {
  std::vector<int> out(12);
  launch(kiln::Range::create(12, 4).withOffset(101), [&](int i) {
    out[i - 101] = kiln::getNumGroups() * 1000 + kiln::getLocalSize() * 100 +
                   kiln::getGroupId() * 10 + kiln::getLocalId();
  });
  for (int i = 0; i < 12; ++i) EXPECT_EQ(out[i], 3400 + i / 4 * 10 + i % 4);
}

TEST_P(Groups, GlobalBarrierOrdersWritesWithinAGroup) {
  std::vector<int> shared(64), out(64);
  launch(kiln::Range::create(64, 32), [&](int i) {
    shared[i] = 0;
    kiln::globalBarrier();
    shared[i ^ 1] = i;
    kiln::groupBarrier();
    out[i] = shared[i];
  });
  for (int i = 0; i < 64; ++i) EXPECT_EQ(out[i], i ^ 1);
}

TEST_P(Groups, CopiesOfALocalAreOneMemory) {
  std::vector<int> out(32);
  const kiln::Local<int> tile{16};
  const kiln::Local<double> other{16};
  const auto put = [=](int value) { tile[kiln::getLocalId()] = value; };
  launch(kiln::Range::create(32, 16), [=, &out](int i) {
    put(i);
    other[kiln::getLocalId()] = 0.5 * i;
    kiln::localBarrier();
    out[i] = tile[15 - kiln::getLocalId()] + static_cast<int>(2 * other[0]);
  });
  for (int i = 0; i < 32; ++i) EXPECT_EQ(out[i], (i ^ 15) + i / 16 * 16);
}

TEST_P(Groups, TheThreadPoolReportsABarrierThatSomeItemsMiss) {
  if (GetParam().isOpenCL()) GTEST_SKIP() << "this is undefined in OpenCL";
  std::vector<int> out(128);
  for (const int waiting : {3, 64}) {
    const auto body = [&](int i) {
      if (kiln::getLocalId() < waiting) kiln::localBarrier();
      out[i] = i;
    };
    EXPECT_NE(messageOf<kiln::KernelError>([&] {
                launch(kiln::Range::create(128, 128), body);
              }).find("same barriers"),
              std::string::npos);
  }
}

TEST_P(Groups, AtomicsOnGlobalMemory) {
  std::vector<unsigned> bins(7);
  std::int64_t total = 0;
  float halves = 0;
  double smallest = 1e9;
  int largest = -5;
  unsigned bits = 0;
  std::atomic<int> odd = 0;
  launch(700, [&](int i) {
    kiln::atomicAdd(bins[i % 7], 1);
    kiln::atomicAdd(total, std::int64_t{i} << 30);
    kiln::atomicAdd(halves, 0.5F);
    kiln::atomicMin(smallest, 3.5 - i);
    kiln::atomicMax(largest, i - 2);
    kiln::atomicOr(bits, 1U << i % 20);
    odd += i & 1;
  });
  EXPECT_EQ(bins, std::vector(7, 100U));
  EXPECT_EQ(total, 244650LL << 30);
  EXPECT_EQ(halves, 350);
  EXPECT_EQ(smallest, -695.5);
  EXPECT_EQ(largest, 697);
  EXPECT_EQ(bits, 0xFFFFFU);
  EXPECT_EQ(odd, 350);
}

TEST_P(Groups, FloatingPointAtomicsAreExactInEverySpace) {
  const auto check = []<class T>(T) {
    constexpr T tiny = std::numeric_limits<T>::denorm_min();
    std::vector<T> global{0, 0, -T{0}, 5}, fromLocal(2), olds(64);
    const kiln::Local<T> local{2};
    launch(kiln::Range::create(64, 64), [&](int i) {
      if (i < 2) local[i] = 0;
      kiln::localBarrier();
      olds[i] = kiln::atomicAdd(global[0], 1);
      kiln::atomicAdd(global[1], tiny);
      kiln::atomicAdd(global[2], 0);
      kiln::atomicSub(global[3], i % 2 == 0 ? tiny : T{0.25});
      kiln::atomicSub(local[0], 0.5);
      kiln::atomicAdd(local[1], tiny);
      kiln::localBarrier();
      if (i < 2) fromLocal[i] = local[i];
    });
    std::ranges::sort(olds);
    for (int i = 0; i < 64; ++i) EXPECT_EQ(olds[i], i);
    EXPECT_EQ(global[0], 64);
    EXPECT_EQ(global[1], 64 * tiny);
    EXPECT_FALSE(std::signbit(global[2]));
    EXPECT_EQ(global[3], -3);
    EXPECT_EQ(fromLocal, (std::vector<T>{-32, 64 * tiny}));
  };
  check(0.0F);
  check(0.0);
}

template <class T>
T everyOperation(T& place) {
  T seen = kiln::atomicExchange(place, 12);
  seen += kiln::atomicAdd(place, 5) * 2;
  seen += kiln::atomicSub(place, 3) * 3;
  seen += kiln::atomicMin(place, 9) * 5;
  seen += kiln::atomicMax(place, static_cast<T>(-4)) % 1000 * 7;
  kiln::atomicStore(place, 6);
  seen += kiln::atomicAnd(place, 3) * 11;
  seen += kiln::atomicXor(place, 7) * 13;
  seen += kiln::atomicCompareExchange(place, 4, 1) * 17;
  seen += kiln::atomicCompareExchange(place, 5, 8) * 19;
  return seen + kiln::atomicLoad(place) * 23;
}

TEST_P(Groups, AtomicsReturnTheOldValueInEverySpace) {
  const auto check = []<class T>(T) {
    T onHost = 1;
    const T expected = everyOperation(onHost);
    std::vector<T> global(1, 1), seen(3);
    const kiln::Local<T> local{1};
    launch(kiln::Range::create(1, 1), [&] {
      T mine = local[0] = 1;
      seen[0] = everyOperation(global[0]), seen[1] = everyOperation(local[0]),
      seen[2] = everyOperation(mine);
    });
    EXPECT_EQ(seen, std::vector(3, expected));
  };
  check(0), check(0U), check(0L), check(0UL);
}

TEST_P(Groups, TheLastItemToArriveSeesWhatOtherGroupsWrote) {
  constexpr int count = 4096;
  std::vector<int> values(count);
  std::atomic<int> arrived = 0;
  int total = 0;
  launch(kiln::Range::create(count, 32), [&](int i) {
    values[i] += i;
    if (arrived.fetch_add(1, std::memory_order_acq_rel) != count - 1) return;
    for (const int value : values) total += value;
  });
  EXPECT_EQ(total, count * (count - 1) / 2);
}

TEST_P(Groups, StandardAtomicsOfEveryWidth) {
  std::vector<std::uint8_t> bytes(5);
  std::atomic<short> sum = 0;
  std::atomic<bool> isTaken = false;
  std::atomic<int> winners = 0;
  launch(100, [&](int i) {
    std::atomic_ref(bytes[i % 5]).fetch_add(13);
    sum.fetch_sub(static_cast<short>(i));
    if (bool expected = false; isTaken.compare_exchange_strong(expected, true)) ++winners;
  });
  EXPECT_EQ(bytes, std::vector<std::uint8_t>(5, 260 % 256));
  EXPECT_EQ(sum, -4950);
  EXPECT_EQ(winners, 1);
}

} // namespace
