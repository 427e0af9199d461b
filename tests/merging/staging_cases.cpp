// Accesses that go through tiles in local memory, and those that must not.
#include "trial.hpp"

#include <cmath>
#include <cstddef>

namespace {

using kiln::Range;

MERGING_CASE(Staging, MatrixMultiply) {
  const auto size = trial.area();
  const int w = size.first, h = size.second, inner = trial.multiple(0, 21);
  const auto a = trial.values<float>(h * inner), b = trial.values<float>(inner * w);
  auto c = trial.values<float>(w * h);
  trial.run(
      Range::create2D(w, h),
      [&](int x, int y) {
        float sum = 0;
        for (int k = 0; k < inner; ++k) sum += a[y * inner + k] * b[k * w + x];
        c[y * w + x] = sum;
      },
      c);
}

MERGING_CASE(Staging, SumsKeepTheirOrder) {
  const int n = trial.length(), inner = trial.multiple(1, 30);
  const auto matrix = trial.values<float>(n * inner);
  const auto weights = trial.values<double>(inner);
  auto rows = trial.values<float>(n);
  auto columns = trial.values<double>(n);
  trial.isExact = false;
  trial.run(
      n,
      [&](int i) {
        float row = 0;
        for (int k = 0; k < inner; ++k) row = row * 0.7f + std::sin(matrix[i * inner + k]);
        rows[i] = row;
        for (int k = inner - 1; k >= 0; --k) columns[i] += matrix[k * n + i] / 3.0 * weights[k];
      },
      rows, columns);
}

MERGING_CASE(Staging, GuardedItemsFetchNothing) {
  const auto size = trial.area();
  const int w = trial.number(0, size.first), h = trial.number(0, size.second);
  const int inner = trial.multiple(1, 12);
  const auto a = trial.values(h * inner);
  const auto b = trial.values<std::int16_t>(w * inner);
  auto c = trial.values(w * h);
  trial.run(
      Range::create2D(size.first, size.second),
      [&](int x, int y) {
        if (x >= w || y >= h) return;
        c[y * w + x] *= 3;
        for (int k = 0; k < inner; ++k) c[y * w + x] += a[y * inner + k] * b[x * inner + k];
      },
      c);
}

MERGING_CASE(Staging, GuardsInsideTheLoop) {
  const int n = trial.length(), radius = trial.number(0, 9);
  const auto in = trial.values<std::int8_t>(n);
  const auto flags = trial.values(n), sometimes = trial.values(2 * radius + 1);
  auto out = trial.values(n);
  trial.run(
      n,
      [&](int i) {
        int sum = 0;
        for (int k = -radius; k <= radius; ++k) {
          if (i + k >= 0 && i + k < n) sum = sum * 3 % 1001 + in[i + k];
          if (flags[i] > k) sum += sometimes[k + radius];
        }
        out[i] = sum;
      },
      out);
}

MERGING_CASE(Staging, LoopsThatTestLastOrHoldOthers) {
  const int n = trial.length(), inner = trial.multiple(1, 19);
  const auto in = trial.values(n * inner, 0, 9);
  auto out = trial.values<std::int64_t>(n);
  trial.run(
      n,
      [&](std::size_t i) {
        std::int64_t older = 1, newer = 2;
        int k = 0;
        do {
          for (int left = in [i * inner + k]; left > 1; left /= 2) older += left;
          const std::int64_t sum = (older + newer) % 100003;
          older = newer;
          newer = sum;
        } while (++k < inner);
        out[i] = older * 7 + newer + k;
      },
      out);
}

MERGING_CASE(Staging, StructsInALoop) {
  struct Triple {
    int key;
    float scale;
    int bias;
  };
  const int n = trial.length(), count = trial.multiple(0, 25);
  std::vector<Triple> table(count);
  for (Triple& each : table)
    each = {trial.number(0, 9), float(trial.number(-8, 8)), trial.number(-9, 9)};
  const auto quads = trial.values<float>(4 * count);
  auto out = trial.values<float>(n);
  int hits = 0;
  trial.run(
      n,
      [&](int i) {
        for (int k = 0; k < count; ++k) {
          const Triple each = table[k];
          out[i] += each.scale * float(each.bias + i) + quads[4 * k] - quads[4 * k + 1] +
                    quads[4 * k + 2] * quads[4 * k + 3];
          if (each.key == i % 10) kiln::atomicAdd(hits, 1);
        }
      },
      out);
  trial.keep(std::vector{hits});
}

MERGING_CASE(Staging, TransposesBothWays) {
  const auto size = trial.area();
  const int w = size.first, h = size.second, pitch = h + trial.multiple(2, 5);
  const auto rows = trial.values(w * h);
  const auto columns = trial.values<std::uint8_t>(w * pitch);
  auto turned = trial.values(w * pitch), straight = trial.values(w * h);
  trial.run(
      Range::create2D(w, h),
      [&](int x, int y) {
        if (x != y) turned[x * pitch + y] = rows[y * w + x];
        straight[y * w + x] = columns[x * pitch + h - 1 - y];
      },
      turned, straight);
}

MERGING_CASE(Staging, StructsAreUpdatedInPlace) {
  const int n = trial.length(), first = trial.multiple(0, 3);
  const auto bytes = trial.values<std::uint8_t>(3 * (first + n));
  auto points = trial.values<double>(3 * (first + n));
  std::vector<std::array<int, 8>> wide(first + n);
  trial.run(
      Range::create(n).withOffset(first),
      [&](int i) {
        const double x = points[3 * i], y = points[3 * i + 1], z = points[3 * i + 2];
        points[3 * i] = y + bytes[3 * i];
        points[3 * i + 1] = z + bytes[3 * i + 1];
        points[3 * i + 2] = x + bytes[3 * i + 2];
        wide[i] = {int(x), int(y), int(z), i, 4, 5, 6, 7};
      },
      points, wide);
}

MERGING_CASE(Staging, Volumes) {
  const std::array<int, 3> size = trial.volume();
  const int w = size[0], h = size[1], d = size[2], inner = trial.multiple(1, 9);
  const auto a = trial.values(d * h * inner), b = trial.values(d * inner * w);
  auto c = trial.values(w * h * d);
  trial.run(
      Range::create3D(w, h, d),
      [&](int x, int y, int z) {
        int sum = 0;
        for (int k = 0; k < inner; ++k)
          sum += a[(z * h + y) * inner + k] * b[(z * inner + k) * w + x];
        c[(x * h + y) * d + z] = sum;
      },
      c);
}

MERGING_CASE(Staging, TheRangeLacksADimension) {
  const int n = trial.length(), inner = trial.multiple(1, 9);
  const auto in = trial.values(n * inner);
  auto out = trial.values(n);
  trial.run(
      n,
      [&](int x) {
        const int y = kiln::getGlobalId(1), z = kiln::getGlobalId(2);
        for (int k = 0; k < inner; ++k) out[x + y + z] += in[(x + y + z) * inner + k];
      },
      out);
}

MERGING_CASE(Staging, EdgesSkipTheirStores) {
  const auto size = trial.area();
  const int w = size.first, h = size.second + 1;
  const auto in = trial.values(w * h);
  auto out = trial.values(w * h);
  trial.run(
      Range::create2D(w, h),
      [&](int x, int y) {
        std::array<int, 4> picked{1, 2, 3, 4};
        picked[in[y * w + x] & 3] = x;
        if (y < 5 && x - y < 9 && x >= 3) return;
        out[x * h + y] = picked[y & 3];
      },
      out);
}

MERGING_CASE(Staging, AnItemSeesItsOwnStores) {
  const int n = trial.length(), inner = trial.multiple(2, 9);
  const auto picks = trial.values(n, 0, 2);
  auto sums = trial.values(n * inner), triples = trial.values(3 * n);
  trial.canStage = false;
  trial.run(
      n,
      [&](int i) {
        for (int k = 1; k < inner; ++k) sums[i * inner + k] += sums[i * inner + k - 1];
        triples[3 * i] = 1;
        triples[3 * i + 1] = 2;
        triples[3 * i + 2] = 3;
        triples[3 * i + picks[i]] = 4;
      },
      sums, triples);
}

MERGING_CASE(Staging, ItemsThatDisagreeOnALoop) {
  const int n = trial.length(), inner = trial.multiple(1, 9), from = trial.number(1, 40);
  const auto in = trial.values(n), unread = trial.values(from < n ? inner : 0);
  auto out = trial.values(n);
  trial.canStage = false;
  trial.run(
      n,
      [&](int i) {
        for (int k = 0; k < i % 16; ++k) out[i] += in[k];
        for (int k = 0; k < inner && in[k % n] != i; ++k) out[i] ^= k;
        if (i >= from) {
          for (int k = 0; k < inner; ++k) out[i] += unread[k];
        }
      },
      out);
}

} // namespace
