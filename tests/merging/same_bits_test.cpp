// Makes a test of each case: every way to run it gives the bits that the plain way and the host do.
//
// KILN_TEST_WAYS is how many ways each case gets, and KILN_TEST_SEED changes the ways and inputs.
#include "trial.hpp"
#include "ways.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <sstream>

namespace {

std::size_t setting(const char* name, std::size_t usual) {
  const char* text = std::getenv(name);
  return text != nullptr && *text != '\0' ? std::stoul(text) : usual;
}

/// The first launch gets a program for its exact values, and each later one a more general program.
std::vector<Scale> scalesFor(std::size_t turn) {
  if (turn % 3 == 0) return {{16}, {16}, {4}, {4}};
  if (turn % 3 == 1) return {{1}, {1}, {1, true}};
  return {{4}, {1}, {1, true}};
}

struct Finished {
  Trial trial;
  /// Sorted, as items print in any order.
  std::vector<std::string> lines;
};

Finished finish(const Case& tested, const Way& way, std::uint64_t seed, Scale scale) {
  Finished finished{{way.device, seed, scale}, {}};
  way.select();
  testing::internal::CaptureStdout();
  EXPECT_NO_THROW(tested.body(finished.trial));
  std::fflush(stdout);
  std::istringstream printed(testing::internal::GetCapturedStdout());
  for (std::string line; std::getline(printed, line);) finished.lines.push_back(line);
  std::ranges::sort(finished.lines);
  return finished;
}

/// Within a group a block must divide it. Across groups it is whole while their count is known.
void expectBlockOfGroups(const Trial& trial, const Way& way, bool isFirstLaunch) {
  const Outcome& outcome = trial.outcome;
  for (int dim = 0; dim < outcome.dims; ++dim) {
    const int run = way.mergedItems[dim] / (dim == 0 ? way.strips : 1);
    const int across = isFirstLaunch ? run : std::gcd(run, outcome.profile.mergedItems[dim]);
    const int within = std::gcd(way.mergedItems[dim], outcome.group[dim]);
    EXPECT_EQ(outcome.profile.mergedItems[dim],
              way.isAcross && trial.canMergeAcross ? across : within);
  }
}

void expectRanAs(const Case& tested, const Trial& trial, const Way& way, bool isFirstLaunch) {
  const Outcome& outcome = trial.outcome;
  EXPECT_TRUE(outcome.profile.device == way.device);
  if (tested.suite.ends_with("Groups")) {
    expectBlockOfGroups(trial, way, isFirstLaunch);
  } else {
    for (int dim = 0; dim < outcome.dims; ++dim)
      EXPECT_EQ(outcome.profile.mergedItems[dim], trial.canMerge ? way.mergedItems[dim] : 1);
  }
  // A program for any values may not know that accesses are adjacent.
  if (!way.isStaged || (tested.suite == "Staging" && (isFirstLaunch || !trial.canStage))) {
    EXPECT_EQ(outcome.profile.isStaged, way.isStaged && trial.canStage);
  }
  EXPECT_EQ(outcome.profile.instructionSet,
            trial.canUseLanes ? way.simd.substr(0, way.simd.find(',')) : "");
  EXPECT_EQ(outcome.failure.empty(), trial.expectedFailure.empty()) << outcome.failure;
  EXPECT_NE(outcome.failure.find(trial.expectedFailure), std::string::npos) << outcome.failure;
}

void expectSame(const Finished& got, const Finished& expected, const char* whose) {
  EXPECT_EQ(got.lines, expected.lines) << "against " << whose;
  const std::vector<std::string>& arrays = got.trial.outcome.arrays;
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    const std::string& bytes = arrays[index];
    const auto first = std::ranges::mismatch(bytes, expected.trial.outcome.arrays.at(index)).in1;
    EXPECT_TRUE(first == bytes.end())
        << "array " << index << " differs from " << whose << " at byte " << first - bytes.begin();
  }
}

class SameBits : public testing::Test {
public:
  explicit SameBits(std::size_t index) : index_(index) {}

  void TestBody() override {
    const std::size_t first = setting("KILN_TEST_SEED", 0) * 1009 + index_;
    std::size_t turn = first;
    const Staging staging =
        allCases()[index_].suite.ends_with("Staging") ? Staging::Always : Staging::Sometimes;
    for (const Way& way : waysToRun(setting("KILN_TEST_WAYS", 1), first, staging)) {
      std::uint64_t seed = 16 * (turn + (index_ << 32));
      for (const Scale scale : scalesFor(turn++)) check(way, seed++, scale);
      if (HasFailure()) return;
    }
  }

private:
  void check(const Way& way, std::uint64_t seed, Scale scale) const {
    SCOPED_TRACE(way.name() + ", launch " + std::to_string(seed % 16));
    const Case& tested = allCases()[index_];
    const Finished got = finish(tested, way, seed, scale);
    expectRanAs(tested, got.trial, way, seed % 16 == 0);
    const Finished plain = finish(tested, plainWay(way), seed, scale);
    expectRanAs(tested, plain.trial, plainWay(way), true);
    expectSame(got, plain, "the plain way");
    if (!way.simd.empty())
      expectSame(got, finish(tested, scalarWay(way), seed, scale), "the scalar routine");
    if (got.trial.isExact) expectSame(got, finish(tested, hostWay(), seed, scale), "the host");
  }

  std::size_t index_;
};

} // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (std::size_t index = 0; index < allCases().size(); ++index) {
    const Case& each = allCases()[index];
    testing::RegisterTest(each.suite.c_str(), each.name.c_str(), nullptr, nullptr, __FILE__,
                          __LINE__, [index]() -> testing::Test* { return new SameBits(index); });
  }
  return RUN_ALL_TESTS();
}
