// Launches that reach one array in two ways, and write it in one of them.
#include "trial.hpp"

#include <algorithm>
#include <span>

namespace {

using kiln::Buffer;
using kiln::Range;

struct Pair {
  int first;
  int second;
};

/// A copy shares the elements, which a kernel cannot know.
Buffer<int> aliasOf(const Buffer<int>& buffer) { return buffer; }

void expectAliased(Trial& trial) { trial.canMerge = trial.canUseLanes = false; }

MERGING_CASE(Overlap, HalvesOfABuffer) {
  const int n = trial.length(), from = trial.number(0, 1) * n, to = n - from;
  const Buffer<int> in(trial.values(2 * n)), out = aliasOf(in);
  trial.run(n, [=](int i) { out[to + i] = 3 * in[from + i] + i; }, out);
}

MERGING_CASE(Overlap, HalvesThatAreBothWritten) {
  const int n = trial.length();
  const Buffer<int> low(trial.values(2 * n)), high = aliasOf(low);
  trial.passes = 2;
  trial.run(
      n,
      [=](int i) {
        const int sum = low[i] + high[n + i];
        high[n + i] = low[i] - high[n + i];
        low[i] = sum;
      },
      low);
}

MERGING_CASE(Overlap, ClampedReadsOfThePreviousRow) {
  const int n = trial.length(), row = trial.number(1, 3);
  const Buffer<int> above(trial.values(4 * n)), own = aliasOf(above);
  trial.run(
      n,
      [=](int x) {
        const int start = (row - 1) * n;
        own[row * n + x] += std::min({above[start + std::max(x - 1, 0)], above[start + x],
                                      above[start + std::min(x + 1, n - 1)]});
      },
      own);
}

MERGING_CASE(Overlap, RowBetweenTheTwoThatItReads) {
  const int n = trial.length();
  auto all = trial.values(3 * n);
  const std::span<int> in(all), out = std::span(all).subspan(n);
  trial.run(n, [=](int i) { out[i] = in[i] - in[2 * n + i]; }, all);
}

MERGING_CASE(Overlap, EvenElementsFromOddOnes) {
  const int n = trial.length();
  auto all = trial.values<short>(2 * n + 1);
  short* const even = all.data();
  const short* const odd = all.data() + 1;
  trial.run(n, [=](int i) { even[2 * i] = short(odd[2 * i] + 1); }, all);
}

MERGING_CASE(Overlap, TrailingSubmatrixBehindPointers) {
  const auto size = trial.area();
  const int w = size.first, h = size.second;
  const int k = trial.number(0, 5), pitch = k + 1 + w + trial.number(0, 3);
  auto matrix = trial.values(pitch * (k + 1 + h));
  const int* const pivotRow = &matrix[k * pitch + k + 1];
  const int* const pivotColumn = &matrix[(k + 1) * pitch + k];
  int* const rest = &matrix[(k + 1) * pitch + k + 1];
  trial.run(
      Range::create2D(w, h),
      [=](int x, int y) { rest[y * pitch + x] -= pivotColumn[y * pitch] * pivotRow[x]; }, matrix);
}

MERGING_CASE(Overlap, TrailingSubmatrixBehindAGuard) {
  const auto size = trial.area();
  const int w = size.first, h = size.second;
  const int k = trial.number(0, std::min(w, h) - 1), pitch = w;
  const Buffer<int> in(trial.values(w * h)), out = aliasOf(in);
  trial.run(
      Range::create2D(w, h),
      [=](int x, int y) {
        if (x > k && y > k)
          out[y * pitch + x] = in[y * pitch + x] - in[y * pitch + k] * in[k * pitch + x];
      },
      out);
}

MERGING_CASE(Overlap, ProductOfBlocksOfOneMatrix) {
  const auto size = trial.area();
  const int w = size.first, h = size.second;
  const int depth = trial.multiple(2, 6), pitch = depth + w;
  const Buffer<int> in(trial.values(pitch * (depth + h), -9, 9)), out = aliasOf(in);
  trial.run(
      Range::create2D(w, h),
      [=](int x, int y) {
        int sum = 0;
        for (int k = 0; k < depth; ++k)
          sum += in[(depth + y) * pitch + k] * in[k * pitch + depth + x];
        out[(depth + y) * pitch + depth + x] -= sum;
      },
      out);
}

MERGING_CASE(Overlap, UpdateInPlace) {
  const int n = trial.length();
  const Buffer<int> x(trial.values(n)), y = aliasOf(x);
  trial.passes = trial.number(1, 3);
  trial.run(n, [=](int i) { y[i] += 3 * x[i]; }, y);
}

/// The output is only written, so with separate arrays an item could safely run twice.
MERGING_CASE(Overlap, TransformInPlace) {
  const int n = trial.length(), first = trial.number(0, 5);
  auto all = trial.values(first + n + 2);
  const auto other = trial.values(n);
  const std::span<const int> in(all);
  const std::span<int> out = std::span(all).subspan(first);
  trial.passes = trial.number(1, 3);
  trial.run(n, [&](int i) { out[i] = 2 * in[first + i] + other[i]; }, all);
}

/// The test comes after the store, and the items of a block may disagree on it.
MERGING_CASE(Overlap, InPlaceBeforeAnEdgeTest) {
  const auto size = trial.area();
  const int w = size.first, h = size.second;
  const int pitch = w, edge = trial.number(0, w);
  auto image = trial.values(w * h), old = trial.values(w * h);
  const int* const in = image.data();
  int* const out = image.data();
  trial.run(
      Range::create2D(w, h),
      [&](int x, int y) {
        const int value = in[y * pitch + x];
        out[y * pitch + x] = value + 7;
        if (x < edge) old[y * pitch + x] = value;
      },
      image, old);
}

MERGING_CASE(Overlap, MembersSwappedInPlace) {
  const int n = trial.length();
  std::vector<Pair> pairs(n);
  for (Pair& pair : pairs) pair = {trial.number(-99, 99), trial.number(-99, 99)};
  const std::span<Pair> in(pairs), out(pairs);
  trial.run(
      n,
      [=](int i) {
        const int first = in[i].first, second = in[i].second;
        out[i].first = second;
        out[i].second = first + second;
      },
      pairs);
}

MERGING_CASE(Overlap, RunningSumsOfRowsInPlace) {
  const int n = trial.length(), length = trial.number(2, 19);
  const Buffer<int> in(trial.values(n * length)), out = aliasOf(in);
  trial.run(
      n,
      [=](int i) {
        int sum = 0;
        for (int k = 0; k < length; ++k) out[i * length + k] = sum += in[i * length + k];
      },
      out);
}

/// The plain variant has only the first of the two loads.
MERGING_CASE(Overlap, LoadThatIsRepeatedAfterTheStoreStaysAliased) {
  const int n = trial.length();
  const Buffer<int> in(trial.values(n)), out = aliasOf(in);
  auto after = trial.values(n);
  expectAliased(trial);
  trial.run(
      n,
      [&](int i) {
        out[i] = in[i] + 1;
        after[i] = in[i];
      },
      out, after);
}

/// The plain variant loads the limit before the loop.
MERGING_CASE(Overlap, LimitThatItsLoopChangesStaysAliased) {
  const int n = trial.length();
  auto limits = trial.values(n, 2, 9), counts = trial.values(n);
  const int* const in = limits.data();
  int* const out = limits.data();
  expectAliased(trial);
  trial.run(
      n,
      [&](int i) {
        int k = 0;
        do out[i] = 1;
        while (++k < in[i]);
        counts[i] = k;
      },
      limits, counts);
}

MERGING_CASE(Overlap, LoadAfterTheStoreStaysAliased) {
  const int n = trial.length();
  const Buffer<int> in(trial.values(n)), out = aliasOf(in);
  auto after = trial.values(n);
  expectAliased(trial);
  trial.run(
      n,
      [&](int i) {
        out[i] = i;
        after[i] = in[i];
      },
      out, after);
}

MERGING_CASE(Overlap, LoadOfAnEarlierIterationsStoreStaysAliased) {
  const int n = trial.length(), length = trial.number(3, 19);
  const Buffer<int> in(trial.values(n * length)), out = aliasOf(in);
  expectAliased(trial);
  trial.run(
      n,
      [=](int i) {
        for (int k = 1; k < length; ++k) out[i * length + k] = in[i * length + k - 1] + k;
      },
      out);
}

/// Only the data keeps its items from racing.
MERGING_CASE(Overlap, LoadOfANeighboursElementStaysAliased) {
  const int n = trial.length() + 1;
  const Buffer<int> in(trial.values(n + 1)), out = aliasOf(in);
  std::vector<int> isChosen(n);
  for (int i = 0; i < n; i += 2) isChosen[i] = 1;
  expectAliased(trial);
  trial.run(
      n,
      [&](int i) {
        if (isChosen[i] != 0) out[i] = in[i + 1];
      },
      out);
}

MERGING_CASE(Overlap, APassLoadsWhatTheOneBeforeStored) {
  const int n = trial.length();
  const Buffer<int> in(trial.values(3 * n)), out = aliasOf(in);
  trial.passes = 2;
  trial.run(
      n,
      [=](int i) {
        const int start = kiln::getPassId() * n;
        out[start + n + i] = in[start + i] + 1;
      },
      out);
}

/// One kernel, whose earlier launches must not vouch for later ones.
MERGING_CASE(Overlap, EachLaunchHasItsOwnProof) {
  const int n = trial.length();
  const Buffer<int> in(trial.values(2 * n)), out = aliasOf(in);
  auto after = trial.values(n);
  const int last = trial.number(0, 1) * n;
  if (last == 0) expectAliased(trial);
  for (const int from : {n, 0, n, last}) {
    trial.run(
        n,
        [&, from](int i) {
          out[i] = in[from + i] + 1;
          after[i] += in[from + i];
        },
        out, after);
  }
}

} // namespace
