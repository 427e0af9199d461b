#include "ir/text.hpp"
#include "merge/facts.hpp"
#include "tune/candidates.hpp"

#include <gtest/gtest.h>

#include <random>

namespace kiln::detail {
namespace {

/// A kernel with an array, a scalar that it indexes with, one that it does not, and a size.
class FactsTest : public testing::Test {
protected:
  static Observation launch(std::int64_t index, std::int64_t other = 0, bool isAligned = true) {
    return {describeMemory(1 << 20, isAligned), index, other, 64};
  }

  ir::Kernel kernel = ir::parse(R"(
    kernel fill over @size
    parameter @data global written
    parameter @index i64
    parameter @value i64
    parameter @size i32
    %index = argument i64 @index
    %value = argument i64 @value
    store i64 @data %index %value)");
};

TEST_F(FactsTest, OnlyWhatShapesTheProgramIsTakenForGranted) {
  const Facts facts(kernel, launch(32, 5));
  EXPECT_TRUE(facts.holdFor(launch(32, 6)));
  EXPECT_FALSE(facts.holdFor(launch(48, 5)));
  EXPECT_FALSE(facts.holdFor(launch(32, 5, false)));
}

TEST_F(FactsTest, WideningKeepsACommonAlignment) {
  Facts facts(kernel, launch(4096));
  facts.widenFor({kernel, launch(4100)});
  EXPECT_FALSE(facts.holdFor(launch(4099)));
  const ir::Kernel declared = facts.declaredIn(kernel);
  EXPECT_EQ(declared.parameters[1].range, (ir::Range{0, INT32_MAX, 4}));
  EXPECT_EQ(declared.parameters[2].range, std::nullopt);
  EXPECT_EQ(declared.parameters[3].range, (ir::Range{64, 64}));
}

TEST_F(FactsTest, WidenedFactsHoldForEveryLaunchSoFarAndSoonSettle) {
  std::mt19937_64 random(5); // NOLINT(*-msc51-cpp): the same cases on every run
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<Observation> seen;
    const auto another = [&] {
      const auto value = std::int64_t(random() % 9) - (random() % 8 == 0 ? 4 : 0);
      return seen.emplace_back(
          launch(value * (std::int64_t{1} << (random() % 6 * 2) * (random() % 8 == 0 ? 4 : 1))));
    };
    Facts facts(kernel, another());
    int changes = 0;
    for (int count = 0; count < 20; ++count) {
      Facts next(kernel, another());
      changes += facts.holdFor(seen.back()) ? 0 : 1;
      next.widenFor(facts);
      facts = next;
      for (const Observation& earlier : seen) ASSERT_TRUE(facts.holdFor(earlier));
    }
    EXPECT_LE(changes, 4);
  }
}

TEST(CandidateText, ReadsBackAsItWasWritten) {
  const BlockShape shape{{4, 8, 2}, 2, 16, true, true, false, true};
  for (const Candidate& candidate :
       {Candidate(), Candidate{shape, {16, 8, 1}, 4}, Candidate{{{.isPlain = true}}, {512, 1, 1}}})
    EXPECT_EQ(Candidate::parse(candidate.text()), candidate) << candidate.text();
}

TEST(CandidateText, AnythingElseIsRefused) {
  for (const char* text : {"", "4x1x1", "4x1x1 in groups of 1 1", "plain or not"})
    EXPECT_FALSE(Candidate::parse(text)) << text;
  for (const char* text : {"", "0", "4x", "4x-1", "33", "32x32", "2x2x2x2", "4,unroll", "4,big",
                           "4,stage=0", "4,group=8192x8192"})
    EXPECT_FALSE(BlockShape::parse(text)) << text;
}

} // namespace
} // namespace kiln::detail
