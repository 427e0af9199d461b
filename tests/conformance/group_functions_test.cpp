#include "affine.hpp"
#include "on_device.hpp"

#include <gmock/gmock.h>

#include <functional>
#include <numeric>
#include <stdexcept>

namespace {

using kiln::Range;

CONFORMANCE_SUITE(GroupFunctions);

TEST_P(GroupFunctions, ReduceScanAndBroadcastInOneKernel) {
  std::vector<double> out(192);
  launch(Range::create(192, 48), [&](int i) {
    const int total = kiln::groupReduce(i, std::plus<>());
    const auto rank = kiln::groupInclusiveScan(std::uint8_t{1});
    out[i] = total * 100 + rank + kiln::groupBroadcast(i + 0.5, 2);
  });
  for (int i = 0; i < 192; ++i) {
    const int first = i - i % 48;
    EXPECT_EQ(out[i], (first * 48 + 47 * 24) * 100 + (i % 48 + 1) + (first + 2.5)) << i;
  }
}

TEST_P(GroupFunctions, CombineItemsInRowMajorOrder) {
  for (const auto& [width, height] : {std::pair{1, 1}, {7, 5}, {32, 32}}) {
    const int size = width * height;
    std::vector<Affine> scanned(2 * size, {0, 0}), totals = scanned;
    launch(Range::create2D(width, 2 * height, width, height), [&](int x, int y) {
      const int i = y * kiln::getGlobalSize() + x;
      scanned[i] = kiln::groupInclusiveScan(Affine::numbered(i), Compose{});
      totals[i] = kiln::groupReduce(Affine::numbered(i), Compose{});
    });
    Affine expected{1, 0};
    for (int i = 0; i < 2 * size; ++i) {
      expected = Compose{}(i % size == 0 ? Affine{1, 0} : expected, Affine::numbered(i));
      ASSERT_EQ(scanned[i], expected) << i << " of " << size;
      ASSERT_EQ(totals[i], scanned[i - i % size + size - 1]) << i << " of " << size;
    }
  }
}

TEST_P(GroupFunctions, WorkInLoopsBesideLocals) {
  std::vector<int> out(128);
  const kiln::Local<int> mirror{64};
  launch(Range::create(128, 64), [&](int i) {
    mirror[kiln::getLocalId()] = i;
    kiln::localBarrier();
    int value = mirror[63 - kiln::getLocalId()];
    for (int round = 0; round <= kiln::getGroupId(); ++round)
      value += kiln::groupReduce(value, [](int a, int b) { return a > b ? a : b; });
    out[i] = value;
  });
  for (int i = 0; i < 128; ++i) EXPECT_EQ(out[i], i < 64 ? 63 - i + 63 : 191 - i + 127 + 254) << i;
}

TEST_P(GroupFunctions, AnOperationThatThrowsFailsTheKernel) {
  std::vector<int> out(64);
  int limit = 64;
  auto kernel = kiln::makeKernel([&](int i) {
    out[i] = kiln::groupInclusiveScan(1, [&](int a, int b) {
      if (a + b > limit) throw std::overflow_error("too large");
      return a + b;
    });
  });
  execute(kernel, Range::create(64, 64));
  EXPECT_EQ(out[63], 64);
  limit = 20;
  EXPECT_THROW(execute(kernel, Range::create(64, 64)), kiln::KernelError);
}

} // namespace
