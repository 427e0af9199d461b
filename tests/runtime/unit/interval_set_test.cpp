#include "support/interval_set.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace kiln::detail {
namespace {

using Bits = std::bitset<64>;

Bits bitsOf(const std::vector<Interval>& intervals) {
  Bits bits;
  for (const Interval interval : intervals) {
    for (std::size_t i = interval.begin; i < interval.end; ++i) bits.set(i);
  }
  return bits;
}

TEST(IntervalSet, MatchesABitSet) {
  std::mt19937 random(7);
  const auto anyInterval = [&] {
    const std::size_t begin = random() % 52;
    return Interval{begin, begin + random() % 13};
  };
  IntervalSet set;
  Bits model;
  for (int step = 0; step < 5000; ++step) {
    if (const Interval changed = anyInterval(); random() % 2 == 0) {
      set.add(changed);
      model |= bitsOf({changed});
    } else {
      set.remove(changed);
      model &= ~bitsOf({changed});
    }
    const Interval asked = anyInterval();
    const Bits window = bitsOf({asked});
    ASSERT_EQ(bitsOf(set.present(asked)), model & window);
    ASSERT_EQ(bitsOf(set.missing(asked)), ~model & window);
    ASSERT_EQ(set.contains(asked), (~model & window).none());
    ASSERT_EQ(set.intersects(IntervalSet::unionOf({asked})), (model & window).any());
    ASSERT_EQ(set.empty(), model.none());
  }
}

} // namespace
} // namespace kiln::detail
