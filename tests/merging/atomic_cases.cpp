// Atomics. Each case's result is the same in whatever order the items run.
#include "trial.hpp"

#include <algorithm>

namespace {

using kiln::Range;

MERGING_CASE(Atomics, HistogramCountsEachItemOnce) {
  const auto size = trial.area();
  const int w = size.first, count = trial.number(1, 70);
  const auto in = trial.values<std::uint8_t>(w * size.second, 0, 80);
  auto bins = trial.values(count);
  trial.run(
      Range::create2D(w, size.second),
      [&](int x, int y) {
        if (in[y * w + x] < count) kiln::atomicAdd(bins[in[y * w + x]], 1);
      },
      bins);
}

MERGING_CASE(Atomics, EachOperationGathersFromItsIdentity) {
  const int n = trial.length();
  const auto in = trial.values(n);
  auto least = trial.values(3), most = trial.values(3, -200, 0), down = trial.values(3);
  auto highest = trial.values<unsigned>(3, 0, 9), lowest = trial.values<unsigned>(3, -9, -1);
  auto all = trial.values(3, -2, -1), any = trial.values(3, 0, 1), odd = trial.values(3);
  trial.run(
      n,
      [&](int i) {
        kiln::atomicMin(least[i % 2], in[i] + 101);
        kiln::atomicMax(most[i % 2], in[i] - 101);
        kiln::atomicSub(down[i % 3], in[i]);
        kiln::atomicMax(highest[i % 2], unsigned(in[i]));
        kiln::atomicMin(lowest[i % 2], unsigned(in[i]));
        kiln::atomicAnd(all[i % 2], ~(1 << i % 19));
        kiln::atomicOr(any[i % 2], 1 << i % 19);
        kiln::atomicXor(odd[i % 2], in[i]);
      },
      least, most, down, highest, lowest, all, any, odd);
}

MERGING_CASE(Atomics, MixedOperationsOnOneArrayAllApply) {
  const int n = trial.length();
  const auto in = trial.values(n);
  auto totals = trial.values(2);
  trial.run(
      n,
      [&](int i) {
        kiln::atomicAdd(totals[0], in[i]);
        kiln::atomicMax(totals[1], in[i]);
      },
      totals);
}

MERGING_CASE(Atomics, EachItemGetsItsOwnResult) {
  const auto size = trial.area();
  const int w = size.first;
  const auto in = trial.values(w * size.second);
  std::vector<int> count(1), kept(in.size(), -1);
  trial.run(
      Range::create2D(w, size.second),
      [&](int x, int y) {
        if (in[y * w + x] > -30) kept[kiln::atomicAdd(count[0], 1)] = y * w + x;
      },
      count);
  std::ranges::sort(kept);
  trial.keep(kept);
}

MERGING_CASE(Atomics, PlainAccessesKeepTheirPlaceAmongThem) {
  const int n = trial.length();
  auto cells = trial.values(n), out = trial.values(n);
  trial.run(
      n,
      [&](int i) {
        cells[i] += i;
        out[i] = kiln::atomicAdd(cells[i], 3);
        out[i] += kiln::atomicCompareExchange(cells[i], i, 7) + 2 * cells[i];
        cells[i] += kiln::atomicExchange(cells[i], i);
      },
      cells, out);
}

MERGING_CASE(Atomics, RealSumsRetryUntilTheySucceed) {
  const int n = trial.length();
  const auto in = trial.values<float>(n);
  auto sums = trial.values<float>(5);
  auto most = trial.values<double>(5);
  trial.run(
      n,
      [&](int i) {
        kiln::atomicAdd(sums[i / 2 % 5], in[i]);
        if (i % 3 != 0) kiln::atomicMax(most[i % 5], double(in[i]) + 0.0625);
      },
      sums, most);
}

MERGING_CASE(Atomics, WideSumsCarry) {
  const int n = trial.length(), count = trial.number(0, 3);
  const auto in = trial.values<std::int64_t>(n);
  auto sums = trial.values<std::int64_t>(3);
  trial.run(
      n,
      [&](int i) {
        for (int k = 0; k < count; ++k) kiln::atomicAdd(sums[k], in[i] * 0x7654321F);
      },
      sums);
}

/// Each item has its own lock, as a GPU need not let one item of a warp wait for another.
MERGING_CASE(Atomics, LockIsNotMerged) {
  const int n = trial.length();
  std::vector<int> locks(n);
  auto out = trial.values(n);
  trial.canMerge = trial.canUseLanes = false;
  trial.run(
      n,
      [&](int i) {
        while (kiln::atomicCompareExchange(locks[i], 0, 1) != 0) {
        }
        out[i] += i;
        kiln::atomicStore(locks[i], 0);
      },
      locks, out);
}

MERGING_CASE(Atomics, WaitForAFlagIsNotMerged) {
  const int n = trial.length();
  auto flags = trial.values(n, 1, 9), out = trial.values(n);
  trial.canMerge = trial.canUseLanes = false;
  trial.run(
      n,
      [&](int i) {
        while (kiln::atomicLoad(flags[i]) == 0) {
        }
        out[i] += i;
      },
      out);
}

} // namespace
