#include "support/interval_index.hpp"
#include "support/interval_list.hpp"
#include "support/interval_set.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace kiln::detail {
namespace {

using Bits = std::bitset<64>;

template <class Intervals = std::vector<Interval>>
Bits bitsOf(const Intervals& intervals) {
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
    ASSERT_EQ(set.empty(), model.none());
  }
}

TEST(IntervalList, MatchesABitSet) {
  std::mt19937 random(7);
  const auto anyIntervals = [&] {
    std::vector<Interval> intervals(random() % 7);
    for (Interval& each : intervals) each.end = (each.begin = random() % 58) + random() % 7;
    return intervals;
  };
  for (int step = 0; step < 2000; ++step) {
    const std::vector<Interval> first = anyIntervals();
    const std::vector<Interval> second = anyIntervals();
    const IntervalList list(first);
    const std::vector<Interval> merged(list.intervals().begin(), list.intervals().end());
    const Bits bits = bitsOf(first);
    ASSERT_EQ(bitsOf(merged), bits);
    ASSERT_EQ(merged.size(), (bits & ~(bits << 1)).count());
    ASSERT_EQ(list.intersects(IntervalList(second)), (bits & bitsOf(second)).any());
  }
}

TEST(IntervalIndex, FindsWhatAScanFinds) {
  std::mt19937 random(7);
  const auto anyInterval = [&] {
    const std::size_t begin = random() % 5000;
    return Interval{begin, begin + 1 + random() % (std::size_t{1} << random() % 12)};
  };
  IntervalIndex<unsigned> index;
  std::map<unsigned, Interval> model;
  for (int step = 0; step < 3000; ++step) {
    const unsigned owner = random() % 200;
    if (const auto old = model.extract(owner)) {
      index.erase(old.mapped(), owner);
    } else {
      index.insert(model[owner] = anyInterval(), owner);
    }
    const Interval window = anyInterval();
    std::map<unsigned, Interval> expected;
    for (const auto& [id, interval] : model) {
      if (!window.clippedTo(interval).empty()) expected[id] = window.clippedTo(interval);
    }
    std::map<unsigned, Interval> found;
    index.forEachOverlap(window, [&](Interval overlap, unsigned id) { found[id] = overlap; });
    ASSERT_TRUE(found == expected) << step;
  }
}

} // namespace
} // namespace kiln::detail
