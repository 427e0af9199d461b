// The cost model's guesses for a GPU, which the machine need not have.
#include "tune/candidates.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace kiln::detail {
namespace {

class Guesses : public testing::Test {
protected:
  Guesses() {
    gpu.kind = DeviceKind::Gpu;
    gpu.computeUnits = 132;
    gpu.maxGroupSize = 1024;
    gpu.localMemorySize = 48 << 10;
    gpu.traits.maxGroupSides = {1024, 1024, 64};
    gpu.traits.warpWidth = 32;
    gpu.traits.rates = {1.7e9, 13, 4, 64, 2048, 245};
    gpu.traits.registersPerGroup = 65536;
  }

  /// Each item adds up its own row of 8,192 values.
  std::vector<Candidate> forRowSums(std::int64_t rows) {
    kernel = readForMerging(R"(
      kernel sums over @size
      parameter @in global
      parameter @out global written
      parameter @size i32
      %x = get_global_id i64 dim=0
      %row = mul i64 %x 32768:i64
      %own = mul i64 %x 4:i64
      %loop = loop true 8192:i64
        %k = iteration i64
        %sum = phi i32 0 %next
        %more = slt %k 8192:i64
        %test = exit_test %more
        %body = and %loop %test
        %place = mad i64 %k 4:i64 %row
        if %body
          %value = load i32 @in %place
          %next = add i32 %sum %value
        end
        %total = result i32 %sum
      repeat %test
      if true
        store i32 @out %own %total
      end)");
    return rank({large, large, rows}, std::size_t(rows), std::size_t(rows) << 15);
  }

  /// Each group of 256 copies one table, and each item then looks a value up in it.
  std::vector<Candidate> forLookups() {
    kernel = readForMerging(R"(
      kernel lookups
      parameter @in global
      parameter @table local written
      parameter @out global written
      %x = get_global_id i64 dim=0
      %local = get_local_id i64 dim=0
      %own = mul i64 %x 4:i64
      %slot = mul i64 %local 4:i64
      %mirrored = sub i64 1020:i64 %slot
      if true
        %entry = load i32 @in %slot
        store i32 @table %slot %entry
        barrier memory=1
        %value = load i32 @table %mirrored
        store i32 @out %own %value
      end)");
    return rank({large, describeMemory(1024, true), large, 1 << 18, 1, 1, 256, 1, 1}, 1 << 26,
                1 << 28);
  }

  std::vector<Candidate> rank(const Observation& launch, std::size_t items, std::size_t bytes) {
    const Facts facts(kernel, launch);
    const Workload workload{gpu, kernel, facts, {items, 1, 1}, bytes};
    std::vector<Candidate> ranked = rankCandidates(workload);
    for (const Candidate& candidate : ranked) {
      const std::optional<Candidate> read = Candidate::parse(candidate.text());
      EXPECT_EQ(fitCandidate(workload, read.value_or(Candidate())), candidate) << candidate.text();
    }
    EXPECT_FALSE(fitCandidate(workload, {BlockShape{.run = {4, 1, 1}}, {0, 1, 1}}));
    return ranked;
  }

  static BlockShape shapeOf(const Candidate& candidate) {
    return candidate.shape.value_or(BlockShape{.isPlain = true});
  }

  const std::int64_t large = describeMemory(1 << 28, true);
  ClDevice gpu{discoverClDevices().devices.at(0)->id};
  ir::Kernel kernel;
};

TEST_F(Guesses, OnlyAShortRangeGetsMoreThreadsThanItems) {
  const BlockShape guess = shapeOf(forRowSums(8192).front());
  EXPECT_TRUE(guess.isStaged());
  EXPECT_GT(guess.crew, 1);
  for (const Candidate& candidate : forRowSums(1 << 17)) EXPECT_EQ(shapeOf(candidate).crew, 1);
}

TEST_F(Guesses, ACpuIsNeverStaged) {
  gpu.kind = DeviceKind::Cpu;
  gpu.computeUnits = 1;
  const std::vector<Candidate> ranked = forRowSums(1 << 17);
  EXPECT_GT(ranked.size(), 1U);
  for (const Candidate& candidate : ranked) EXPECT_FALSE(shapeOf(candidate).isStaged());
}

TEST_F(Guesses, AKernelWithBarriersIsMergedBothWaysForItsOwnGroup) {
  const std::vector<Candidate> ranked = forLookups();
  EXPECT_GT(shapeOf(ranked.front()).items(), 1);
  for (const bool isAcross : {false, true}) {
    EXPECT_TRUE(std::ranges::any_of(ranked, [&](const Candidate& candidate) {
      return shapeOf(candidate).items() > 1 && shapeOf(candidate).isAcross == isAcross;
    }));
  }
  for (const Candidate& candidate : ranked)
    EXPECT_EQ(shapeOf(candidate).group, (std::array{256, 1, 1}));
}

} // namespace
} // namespace kiln::detail
