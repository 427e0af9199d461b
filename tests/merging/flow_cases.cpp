// Branches, loops, and the ways in which an item may stop.
#include "trial.hpp"

#include <cstdio>

namespace {

using kiln::Range;

MERGING_CASE(Flow, NeighboursDivergeAndReturnEarly) {
  const int n = trial.length(), limit = trial.multiple(0, n);
  const bool flips = trial.number(0, 1) != 0;
  const auto in = trial.values(n);
  auto out = trial.values(n), other = trial.values(n);
  trial.run(
      n + 9,
      [&, flips](int i) {
        if (i >= n || in[i] % 5 == 0) return;
        if ((in[i] > 0) != flips) {
          out[i] = i < limit ? 1 : in[i - limit];
          if (i % 3 == 0) return;
        } else if (i % 2 == 0 || in[i - 1] > 20) {
          other[i] = out[i];
        }
        out[i] += 2;
      },
      out, other);
}

MERGING_CASE(Flow, GuardedLoadsAreNotMade) {
  const int n = trial.length(), used = trial.multiple(1, n), far = trial.number(0, 1) << 28;
  const auto in = trial.values(used), places = trial.values(n, -used, 2 * used);
  auto out = trial.values(n);
  trial.run(
      n,
      [&](int i) {
        int sum = i < used ? in[i] : 0;
        if (places[i] >= 0 && places[i] < used) sum += in[places[i]];
        if (places[i] > far) sum += in[far];
        out[i] = sum + (i >= 4 && i - 4 < used ? in[i - 4] : 0);
      },
      out);
}

MERGING_CASE(Flow, SwitchFallsThrough) {
  const int n = trial.length(), mode = trial.number(0, 3);
  const auto in = trial.values(n, 0, 6);
  auto out = trial.values(n);
  trial.run(
      n,
      [&](int i) {
        switch (in[i] + mode) {
        case 0: return;
        case 1: out[i] = 5; [[fallthrough]];
        case 2:
        case 7: out[i] *= 3; break;
        case 4: out[i] = in[n - 1 - i]; break;
        default: out[i] -= i;
        }
        out[i] ^= 1;
      },
      out);
}

MERGING_CASE(Flow, CountedLoopMultipliesMatrices) {
  const auto size = trial.area();
  const int w = size.first, h = size.second, depth = trial.multiple(0, 7);
  const auto a = trial.values<float>(h * depth + 4, -9, 9),
             b = trial.values<float>(depth * w + 4, -9, 9);
  auto out = trial.values<float>(w * h);
  trial.run(
      Range::create2D(w, h),
      [&](int x, int y) {
        float sum = 0;
        for (int k = 0; k < depth; ++k) sum += a[y * depth + k] * b[k * w + x];
        out[y * w + x] = sum;
      },
      out);
}

MERGING_CASE(Flow, LongCountedLoopKeepsItsLastRounds) {
  const int n = trial.number(5, 40), count = trial.multiple(130, 150), step = trial.number(1, 3);
  const auto in = trial.values<unsigned>(n + count);
  auto out = trial.values<unsigned>(n);
  trial.run(
      n,
      [&](int i) {
        unsigned first = i, second = 1;
        for (int k = count; k > 0; --k) first = std::exchange(second, first * 3 + in[i + k]);
        int k = 0;
        for (; k < 7; k += step) second += in[k];
        out[i] = first - 2 * second + k;
      },
      out);
}

MERGING_CASE(Flow, TriangularLoopsEndByItem) {
  const auto size = trial.area();
  const int w = size.first, h = size.second;
  const auto in = trial.values(w + h);
  auto out = trial.values(w * h);
  trial.run(
      Range::create2D(w, h),
      [&](int x, int y) {
        int sum = 0;
        for (int k = 0; k <= y; ++k) sum += in[k + x];
        for (int k = x; k < x + 3; ++k) sum += k < w ? in[k] : 1;
        for (int k = y; k < x % 8; ++k) sum -= in[k];
        out[y * w + x] = sum;
      },
      out);
}

MERGING_CASE(Flow, DivergentLoopKeepsEachItemsLastValues) {
  const int n = trial.length(), most = trial.multiple(0, 12);
  const auto in = trial.values(n, 1, 40);
  auto out = trial.values(2 * n);
  trial.run(
      n,
      [&](int i) {
        int value = in[i], rounds = 0;
        for (; value != 1 && rounds < most; ++rounds)
          value = value % 2 == 0 ? value / 2 : 3 * value + 1;
        out[2 * i] = value;
        out[2 * i + 1] = rounds + in[rounds % n];
      },
      out);
}

MERGING_CASE(Flow, SparseRowsHaveTheirOwnLengths) {
  const int n = trial.length();
  auto starts = trial.values(n + 1, 0, 4);
  for (int row = 0; row < n; ++row) starts[row + 1] += starts[row];
  const auto columns = trial.values(starts[n] + 1, 0, n - 1), in = trial.values(n);
  auto out = trial.values(n);
  trial.run(
      n,
      [&](int row) {
        for (int k = starts[row]; k < starts[row + 1]; ++k) out[row] += in[columns[k]] * k;
      },
      out);
}

MERGING_CASE(Flow, NestedLoopsConvolve) {
  const auto size = trial.area();
  const int w = size.first, h = size.second, radius = trial.number(0, 1);
  const auto in = trial.values(w * h), weights = trial.values(9);
  auto out = trial.values(w * h);
  trial.run(
      Range::create2D(w, h),
      [&](int x, int y) {
        int sum = 0;
        for (int v = y - radius; v <= y + radius; ++v) {
          if (v < 0 || v >= h) continue;
          for (int u = -radius; u <= radius; ++u)
            if (x + u >= 0 && x + u < w)
              sum += in[v * w + x + u] * weights[(v - y + 1) * 3 + u + 1];
        }
        out[y * w + x] = sum;
      },
      out);
}

MERGING_CASE(Flow, LoopsHaveSeveralExits) {
  const int n = trial.length(), rows = trial.number(0, 4);
  const auto in = trial.values(n + 16, 0, 12);
  auto out = trial.values(n);
  trial.run(
      n,
      [&](int i) {
        int seen = 0;
        for (int row = 0; row < rows; ++row) {
          for (int column = 0; column <= row; ++column) {
            const int value = in[i + 4 * row + column];
            if (value == 0) return void(out[i] = -10 * row - column);
            if (value == 1) break;
            if (value == 2) continue;
            seen += value;
          }
          if (seen > 20 || in[row] == 3) break;
        }
        out[i] += seen;
      },
      out);
}

MERGING_CASE(Flow, EachPassSeesTheLast) {
  const int n = trial.length();
  auto both = trial.values(2 * n);
  trial.passes = 3;
  trial.run(
      n,
      [&](int i) {
        const int from = kiln::getPassId() % 2 * n;
        both[n - from + i] = both[from + i] + both[from + (i + 1) % n];
      },
      both);
}

MERGING_CASE(Flow, FailureNamesItsItem) {
  const int n = trial.length(), bad = trial.number(0, 1) != 0 ? n - 1 : trial.number(0, n - 1);
  auto places = trial.values(n, 0, n - 1), out = trial.values(n);
  places[bad] = n;
  trial.expectedFailure = std::to_string(7000 + bad);
  trial.run(Range::create(n).withOffset(7000),
            [&](int i) { out.at(i - 7000) = places.at(places[i - 7000]); });
}

MERGING_CASE(Flow, ItemsPastTheEndDoNotFail) {
  const auto size = trial.area();
  const int w = size.first;
  const auto in = trial.values(w), rows = trial.values(size.second);
  auto out = trial.values(w * size.second);
  trial.run(
      Range::create2D(w, size.second),
      [&](int x, int y) { out.at(y * w + x) += in.at(x) * rows.at(y); }, out);
}

MERGING_CASE(Flow, EachItemPrintsOnce) {
  trial.canUseLanes = false;
  const int w = trial.number(1, 21), h = trial.number(1, 5);
  const auto in = trial.values(w);
  trial.run(Range::create2D(w, h), [&](int x, int y) {
    if (in[x] > -50) std::printf("%d %d %.1f\n", x, y, in[x] * 0.5);
  });
}

/// Long enough that a block skips it when none of its items needs it.
unsigned stirred(unsigned value) {
  const auto stir = [](unsigned bits) {
    return (bits ^ bits >> 7) * 77 + (bits >> 3 | 5) + (bits ^ 9);
  };
  const auto twice = [&](unsigned bits) { return stir(stir(bits)); };
  return twice(twice(twice(twice(value))));
}

MERGING_CASE(Flow, DivisionAfterASkippedPartKeepsItsGuard) {
  const int n = trial.length();
  const auto divisors = trial.values(n, -30, 3);
  auto out = trial.values(n), other = trial.values(n);
  trial.run(
      n,
      [&](int i) {
        const int divisor = divisors[i], old = out[i];
        if (divisor <= 0) return;
        if (stirred(i / divisor) % 2 == 0) other[i] = 1;
        out[i] = old / divisor;
      },
      out, other);
}

MERGING_CASE(Flow, LoadAfterASkippedPartKeepsItsGuard) {
  const int n = trial.length(), row = trial.number(1 << 27, 1 << 28), mode = trial.number(-9, 0);
  const auto in = trial.values(n);
  const kiln::Buffer<int> table(4);
  auto out = trial.values(n), other = trial.values(n);
  trial.run(
      n,
      [&](int i) {
        if (in[i] <= 100) return;
        if (stirred(i) + (mode > 0) * table[4 * row] > 1U << 31) other[i] = 1;
        out[i] = table[4 * row + 1];
      },
      out, other);
}

} // namespace
