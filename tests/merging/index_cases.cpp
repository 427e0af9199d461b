// Ranges, and the arithmetic from which addresses are made.
#include "trial.hpp"

#include <algorithm>
#include <climits>

namespace {

using kiln::Range;

MERGING_CASE(Indices, OffsetsMayBeNegative) {
  const int n = trial.length(), first = trial.multiple(-400, 100);
  const auto a = trial.values<float>(n), b = trial.values<float>(n);
  auto out = trial.values<float>(n + 4);
  trial.run(
      Range::create(n).withOffset(first),
      [&](int i) {
        out[i - first] = a[i - first] - b[n - 1 - (i - first)] + float(i % 4 + (i >> 3));
      },
      out);
}

MERGING_CASE(Indices, OffsetsApplyInEachDimension) {
  const auto size = trial.volume();
  const int w = size[0], h = size[1], x0 = trial.multiple(-40, 40), y0 = trial.number(-9, 9),
            z0 = trial.number(-9, 9);
  auto out = trial.values(w * h * size[2]);
  trial.run(
      Range::create3D(w, h, size[2]).withOffset(x0, y0, z0),
      [&](int x, int y, int z) {
        out[((z - z0) * h + y - y0) * w + x - x0] +=
            (x >> 1) + 100 * (y & 3) + z * kiln::getGlobalSize(1);
      },
      out);
}

MERGING_CASE(Indices, IdsReachTheEndOfInt) {
  const int n = trial.length(), first = trial.number(0, 1) != 0 ? INT_MAX - n : INT_MIN;
  auto out = trial.values<std::int64_t>(n);
  trial.run(
      Range::create(n).withOffset(first),
      [&](int i) {
        const int wrapped = int(unsigned(i) + 100U), lowered = int(unsigned(i) - 100U);
        out[i - first] = std::int64_t{wrapped} + (wrapped < i ? 1 : 0) + (lowered > i ? 2 : 0);
      },
      out);
}

MERGING_CASE(Indices, UnusedDimensionsStillRun) {
  const auto size = trial.volume();
  auto counts = trial.values(size[0]);
  trial.run(
      Range::create3D(size[0], size[1], size[2]),
      [&] { kiln::atomicAdd(counts[kiln::getGlobalId()], 3); }, counts);
}

MERGING_CASE(Indices, KernelWithNoIdRunsOnceAnItem) {
  const auto size = trial.area();
  auto count = trial.values(1);
  trial.run(Range::create2D(size.first, size.second), [&] { kiln::atomicAdd(count[0], 1); }, count);
}

MERGING_CASE(Indices, ClampsHoldAtTheEdges) {
  const auto size = trial.area();
  const int w = size.first, h = size.second;
  const auto in = trial.values(w * h);
  auto out = trial.values(w * h);
  trial.run(
      Range::create2D(w, h),
      [&](int x, int y) {
        const auto at = [&](int u, int v) {
          return in[std::clamp(v, 0, h - 1) * w + std::clamp(u, 0, w - 1)];
        };
        out[y * w + x] = at(x - 1, y) + 2 * at(x + 2, y) + 3 * at(x, y - 1) + 5 * at(x + 1, y + 1);
      },
      out);
}

MERGING_CASE(Indices, RemaindersWrapRound) {
  const auto size = trial.area();
  const int w = size.first, h = size.second, shift = trial.multiple(0, 90);
  const auto in = trial.values(w * h);
  auto out = trial.values(w * h);
  trial.run(
      Range::create2D(w, h),
      [&](int x, int y) {
        out[y * w + (x + shift) % w] =
            in[y * w + (x + 1) % w] - in[(y + h - 1) % h * w + (x + w - 1) % w];
      },
      out);
}

MERGING_CASE(Indices, FlatIdSplitsIntoRowAndColumn) {
  const auto size = trial.area();
  const int w = size.first, h = size.second;
  const auto in = trial.values(w * h), rows = trial.values(h);
  auto out = trial.values(w * h);
  trial.run(
      w * h,
      [&](int i) {
        const int y = i / w, x = i % w;
        out[x * h + y] = in[y * w + x] * rows[y] + (x > 0 ? in[i - 1] : (i - 7) / 4 + (i - 7) % 3);
      },
      out);
}

MERGING_CASE(Indices, UnsignedIndicesWrap) {
  const int n = trial.length();
  const unsigned back = trial.multiple(1, 40), top = 0U - trial.multiple(1, 90);
  const auto in = trial.values(n);
  auto out = trial.values<unsigned>(n);
  trial.run(
      n,
      [&](unsigned i) {
        const unsigned near = i + top;
        out[i] = (i - back < unsigned(n) ? in[i - back] : 7) + in[near % unsigned(n)] + near / 16 +
                 in[(near >> 30) % unsigned(n)];
      },
      out);
}

MERGING_CASE(Indices, WideIndicesWrap) {
  const int n = trial.length();
  const std::int64_t first = (std::int64_t{trial.number(-2, 2)} << 32) - trial.multiple(0, 90);
  const std::uint64_t top = (std::uint64_t{1} << 63) - trial.multiple(0, 90);
  const auto in = trial.values(n);
  auto out = trial.values<std::int64_t>(n);
  trial.run(
      Range::create(n).withOffset(first),
      [&](std::int64_t i) {
        const std::size_t k = i - first;
        out[k] = i / 3 + int(i) + (k - 1 < in.size() ? in[k - 1] : 0) +
                 (std::int64_t(top + k) < 0 ? in[(top + k) % in.size()] : unsigned(i));
      },
      out);
}

MERGING_CASE(Indices, NarrowIndicesWrap) {
  const int n = trial.length(), start = trial.multiple(32600, 32760);
  const auto small = std::int8_t(trial.multiple(-128, 100));
  const auto in = trial.values(256);
  auto out = trial.values(n);
  trial.run(
      n,
      [&](int i) {
        out[i] = in[std::uint8_t(i + start)] + 3 * in[std::int8_t(i + small) + 128] +
                 (std::int16_t(i + start) < 0 ? in[std::uint16_t(3 * i - 50) >> 8] : in[i & 63]);
      },
      out);
}

MERGING_CASE(Indices, GuardedDivisorMayBeZero) {
  const int n = trial.length(), shared = trial.number(-1, 1);
  const auto divisors = trial.values(n, -1, 2);
  auto out = trial.values(n);
  trial.run(
      n,
      [&](int i) {
        const int divisor = divisors[i], dividend = divisor == -1 ? INT_MIN : i;
        if (divisor > 0) out[i] += dividend / divisor + dividend % divisor;
        if (shared != 0) out[i] += divisors[i % shared] + i / shared;
      },
      out);
}

MERGING_CASE(Indices, StencilReadsOnlyInsideItsVolume) {
  const auto size = trial.volume();
  const int w = size[0], h = size[1], d = size[2];
  const auto in = trial.values<float>(w * h * d);
  auto out = trial.values<float>(w * h * d);
  trial.run(
      Range::create3D(w, h, d),
      [&](int x, int y, int z) {
        if (x == 0 || y == 0 || z == 0 || x == w - 1 || y == h - 1 || z == d - 1) return;
        const int i = (z * h + y) * w + x;
        out[i] = in[i - 1] + in[i + 1] + in[i - w] + in[i + w] + in[i - w * h] + in[i + w * h];
      },
      out);
}

} // namespace
