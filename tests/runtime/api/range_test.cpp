#include "support/kernels.hpp"
#include "support/on_devices.hpp"

namespace kiln::test {
namespace {

TEST(Range, KeepsItsShape) {
  const Range range = Range::create3D(6, 4, 2, 3, 2, 1).withOffset(-1, 5);
  EXPECT_EQ(range.getDims(), 3);
  EXPECT_EQ(range.getGlobalSize(), 6);
  EXPECT_EQ(range.getLocalSize(1), 2);
  EXPECT_EQ(range.getOffset(0), -1);
  EXPECT_EQ(range.getItemCount(), 48);
  EXPECT_EQ(Range(std::size_t{7}), Range::create(7));
  EXPECT_EQ(Range(7).getLocalSize(), 0);
  EXPECT_EQ(Range(7).getGlobalSize(2), 1);
}

TEST(Range, CoverRoundsUpToWholeGroups) {
  EXPECT_EQ(Range::cover(1000, 64), Range::create(1024, 64));
  EXPECT_EQ(Range::cover(0, 64).getGlobalSize(), 0);
  EXPECT_EQ(Range::cover2D(16, 17, 16, 16), Range::create2D(16, 32, 16, 16));
}

TEST(Range, RefusesWhatNoDeviceCouldRun) {
  EXPECT_THAT(thrown<RangeError>([] { Range::create(-3); }), HasSubstr("-3"));
  EXPECT_THAT(thrown<RangeError>([] { Range::create(std::size_t{0} - 1); }), HasSubstr("-1"));
  EXPECT_THAT(thrown<RangeError>([] { Range::create(1000, 64); }),
              AllOf(HasSubstr("1000"), HasSubstr("64")));
  EXPECT_THROW(Range::create(8, 0), RangeError);
  EXPECT_THROW(Range::cover(8, 0), RangeError);
  EXPECT_THROW(Range::cover(-1, 8), RangeError);
  EXPECT_THROW(Range::cover(INT64_MAX, 8), RangeError);
  EXPECT_THROW(Range::create2D(1LL << 32, 1LL << 32), RangeError);
  EXPECT_THROW((void)Range(2).withOffset(INT64_MAX), RangeError);
  EXPECT_THROW((void)Range(2).withOffset(0, 1), RangeError);
  EXPECT_THROW((void)Range(2).getGlobalSize(3), RangeError);
}

KILN_DEVICE_SUITE(Ranges, Device::all());

void expectEachItemOnce(const Range& range, int passes = 1) {
  Words cells(range.getItemCount() + 1);
  Words expected;
  const auto id = [&](int dim, int index) {
    return static_cast<int>(range.getOffset(dim)) + index;
  };
  for (int z = 0; z < range.getGlobalSize(2); ++z) {
    for (int y = 0; y < range.getGlobalSize(1); ++y) {
      for (int x = 0; x < range.getGlobalSize(0); ++x) {
        unsigned& cell = expected.emplace_back();
        for (int pass = 0; pass < passes; ++pass)
          cell += IdsBody::mark(id(0, x), id(1, y), id(2, z), pass);
      }
    }
  }
  expected.push_back(0);
  Ids kernel({cells});
  kernel.execute(range, passes);
  EXPECT_EQ(kernel.getProfile().device, getDefaultDevice());
  EXPECT_TRUE(cells == expected) << range.getGlobalSize(0) << " by " << range.getGlobalSize(1);
}

TEST_P(Ranges, RunExactlyTheItemsAskedFor) {
  for (const int size : {0, 1, 7, 257, 10007}) expectEachItemOnce(size);
  expectEachItemOnce(Range::create2D(331, 17));
  expectEachItemOnce(Range::create2D(5, 0));
  expectEachItemOnce(Range::create3D(13, 11, 7));
}

TEST_P(Ranges, OffsetsMoveIdsButNotGroups) {
  expectEachItemOnce(Range::create3D(13, 11, 7).withOffset(-20, 3, 900));
  expectEachItemOnce(Range::create3D(6, 4, 4, 3, 2, 2).withOffset(5, -1, 2));
}

TEST_P(Ranges, MayHaveMoreThan65535GroupsInEveryDimension) {
  expectEachItemOnce(Range::create3D(1, 70001, 1, 1, 1, 1));
  expectEachItemOnce(Range::create3D(1, 1, 70001));
}

TEST_P(Ranges, PassesRunInTurn) {
  expectEachItemOnce(257, 300);
  expectEachItemOnce(257, 0);
  EXPECT_THROW(Ids({}).execute(1, -1), RangeError);
}

TEST_P(Ranges, IdsMustFitTheKernelsType) {
  Words cells(2);
  Ids kernel({cells});
  EXPECT_THAT(thrown<RangeError>([&] { kernel.execute(5'000'000'000); }), HasSubstr("4999999999"));
  EXPECT_THROW(kernel.execute(Range(2).withOffset(INT32_MAX)), RangeError);
  EXPECT_THROW(kernel.execute(Range(2).withOffset(INT32_MIN - 1LL)), RangeError);
  EXPECT_THAT(cells, Each(0U));
}

TEST(RangeParts, AreCutBetweenGroupsAlongTheLastDimension) {
  const Range whole = Range::create2D(6, 20, 3, 4).withOffset(1, -2);
  EXPECT_EQ(whole.getPart(0, 1), whole);
  EXPECT_EQ(whole.getPart(0, 3), Range::create2D(6, 8, 3, 4).withOffset(1, -2));
  EXPECT_EQ(whole.getPart(1, 3), Range::create2D(6, 8, 3, 4).withOffset(1, 6));
  EXPECT_EQ(whole.getPart(2, 3), Range::create2D(6, 4, 3, 4).withOffset(1, 14));
  EXPECT_EQ(Range(2).getPart(2, 3).getItemCount(), 0);
  EXPECT_EQ(Range(1L << 40).getPart(3, 4), Range(1L << 38).withOffset(3L << 38));
  for (const auto& [index, count] : {std::pair{3, 3}, {-1, 3}, {0, 0}})
    EXPECT_THROW(static_cast<void>(whole.getPart(index, count)), RangeError);
}

TEST_P(Ranges, TheGroupMustFitTheKernel) {
  const int largest = Ids({}).getMaxGroupSize();
  EXPECT_LE(largest, device().getMaxGroupSize());
  expectEachItemOnce(Range::create(largest, largest));
  Words cells(largest + 1);
  EXPECT_THAT(
      thrown<RangeError>([&] { Ids({cells}).execute(Range::create(largest + 1, largest + 1)); }),
      HasSubstr(std::to_string(largest)));
}

} // namespace
} // namespace kiln::test
