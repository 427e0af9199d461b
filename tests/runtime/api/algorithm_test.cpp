// The algorithms in a unit that is not translated, and the arguments that they refuse.
#include "support/on_devices.hpp"

#include <functional>
#include <span>

namespace kiln::test {
namespace {

KILN_DEVICE_SUITE(UntranslatedAlgorithms, hostDevices());

TEST_P(UntranslatedAlgorithms, ScanAndReduceABuffer) {
  constexpr int count = 50'001;
  const Buffer<long> values(count);
  values.fill(2);
  inclusiveScan(values, values);
  EXPECT_EQ(reduce(count, 0L, std::plus<>(), [=](int i) { return values[i]; }),
            long{count} * (count + 1));
}

TEST_P(UntranslatedAlgorithms, GroupFunctionsCombineAGroup) {
  std::vector<int> out(80);
  parallelFor(Range::create(80, 40),
              [&](int i) { out[i] = groupReduce(i) + groupBroadcast(i, 3); });
  EXPECT_EQ(out[79], 2380 + 43);
  EXPECT_THAT(
      thrown<KernelError>([] { parallelFor(Range::create(4, 4), [] { groupBroadcast(1, 4); }); }),
      HasSubstr("no item 4 in a group of 4"));
}

TEST_P(UntranslatedAlgorithms, ReduceRefusesIdsThatTheMapCannotTake) {
  const auto sumOver = [](const Range& range) {
    return reduce(range, 0, std::plus<>(), [](std::uint8_t i) { return i; });
  };
  EXPECT_EQ(sumOver(256), 255 * 128);
  EXPECT_THAT(thrown<RangeError>([&] { sumOver(257); }), HasSubstr("the id 256"));
  EXPECT_THAT(thrown<RangeError>([&] { sumOver(Range(2).withOffset(-1)); }),
              HasSubstr("the id -1"));
  EXPECT_THAT(thrown<RangeError>([&] { sumOver(Range::create2D(2, 2)); }), HasSubstr("takes 1 id"));
}

TEST_P(UntranslatedAlgorithms, AnOperationThatThrowsIsAKernelError) {
  const auto refuse = [](int, int) -> int { throw std::runtime_error("refused"); };
  for (const int count : {1, 1000}) {
    EXPECT_THAT(thrown<KernelError>([&] { reduce(count, 0, refuse, [](int i) { return i; }); }),
                HasSubstr("refused"));
  }
}

TEST_P(UntranslatedAlgorithms, ScansRefuseAShortOrShiftedOutput) {
  std::vector<int> values(10, 1);
  const std::span<int> all(values);
  EXPECT_THAT(thrown<RangeError>([&] { inclusiveScan(all, all.first(9)); }),
              HasSubstr("10 elements does not fit an output of 9"));
  EXPECT_THAT(thrown<RangeError>([&] { inclusiveScan(all.first(9), all.last(9)); }),
              HasSubstr("overlaps"));
  EXPECT_THAT(values, Each(1));
  inclusiveScan(all.first(5), all.last(5));
  EXPECT_EQ(values[9], 5);
}

KILN_DEVICE_SUITE(UntranslatedOnOpenCL, openClDevices());

TEST_P(UntranslatedOnOpenCL, ReduceNeverLeavesANamedDevice) {
  EXPECT_THAT(
      thrown<DeviceError>([] { reduce(device(), 10, 0, std::plus<>(), [](int i) { return i; }); }),
      HasSubstr("not translated"));
}

} // namespace
} // namespace kiln::test
