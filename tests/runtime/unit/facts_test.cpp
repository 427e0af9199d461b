#include "merge/facts.hpp"
#include "tune/candidates.hpp"

#include <gtest/gtest.h>

#include <random>

namespace kiln::detail {
namespace {

/// A kernel with an array, a scalar that it indexes with, one that it does not, and a size.
class FactsTest : public testing::Test {
protected:
  FactsTest() {
    kernel.guardedDims = 1;
    kernel.plain.arguments = arguments_;
    kernel.itemCode.steps = steps_;
  }

  static Observation launch(std::int64_t index, std::int64_t other = 0, bool isInLines = true) {
    return {describeMemory(1 << 20, isInLines), index, other, 64};
  }

  KernelDescriptor kernel{};

private:
  std::array<Argument, 4> arguments_{{{ArgumentKind::Memory, 0, 0, 0},
                                      {ArgumentKind::Value, 0, 0, 8},
                                      {ArgumentKind::Value, 0, 8, 8},
                                      {ArgumentKind::GlobalSize, 0, 0, 4}}};
  std::array<Step, 2> steps_{
      {{.op = Op::Argument, .type = Scalar::Long, .flags = Step::isIndex, .number = 1},
       {.op = Op::Argument, .type = Scalar::Long, .number = 2}}};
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
  EXPECT_TRUE(facts[1].isMultipleOf(4));
  EXPECT_FALSE(facts[1].isMultipleOf(8));
  EXPECT_FALSE(facts.holdFor(launch(4099)));
  EXPECT_TRUE(facts.size(0)->isExact());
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
  for (const char* text : {"", "4x1x1", "4x1x1 in groups of 0 1 1", "plain or not"})
    EXPECT_FALSE(Candidate::parse(text)) << text;
  for (const char* text : {"", "0", "4x", "4x-1", "33", "32x32", "2x2x2x2", "4,unroll", "4,big"})
    EXPECT_FALSE(BlockShape::parse(text)) << text;
}

} // namespace
} // namespace kiln::detail
