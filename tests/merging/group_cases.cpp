// Kernels with barriers and `Local`s.
#include "trial.hpp"

#include <algorithm>
#include <stdexcept>

namespace {

using kiln::getGroupId, kiln::getLocalId, kiln::getLocalSize, kiln::getNumGroups;
using kiln::Local, kiln::localBarrier, kiln::Range;

MERGING_CASE(Groups, TiledMultiply) {
  constexpr int side = 4;
  const auto size = trial.area();
  const int w = size.first, h = size.second, inner = trial.multiple(0, 13);
  const auto a = trial.values<float>(h * inner), b = trial.values<float>(inner * w);
  auto c = trial.values<float>(w * h);
  const Local<float> left(side * side), right(side * side);
  trial.run(
      Range::cover2D(w, h, side, side),
      [&](int column, int row) {
        const int x = getLocalId(0), y = getLocalId(1);
        float sum = 0;
        for (int start = 0; start < inner; start += side) {
          left[y * side + x] = row < h && start + x < inner ? a[row * inner + start + x] : 0;
          right[y * side + x] = column < w && start + y < inner ? b[(start + y) * w + column] : 0;
          localBarrier();
          for (int k = 0; k < side; ++k) sum += left[y * side + k] * right[k * side + x];
          localBarrier();
        }
        if (column < w && row < h) c[row * w + column] = sum;
      },
      c);
}

MERGING_CASE(Groups, TreeSum) {
  constexpr int side = 16;
  const int n = trial.length();
  const auto in = trial.values(n);
  auto sums = trial.values((n + side - 1) / side);
  const Local<int> partial(side);
  trial.run(
      Range::cover(n, side),
      [&](int i) {
        const int own = getLocalId();
        partial[own] = i < n ? in[i] : 0;
        for (int step = getLocalSize() / 2; step > 0; step /= 2) {
          localBarrier();
          if (own < step) partial[own] += partial[own + step];
        }
        if (own == 0) sums[getNumGroups() - 1 - getGroupId()] = partial[0];
      },
      sums);
}

MERGING_CASE(Groups, HalosAndSharedTables) {
  const auto size = trial.area();
  const int w = size.first, h = size.second;
  const auto in = trial.values(w * h), weights = trial.values(3);
  auto out = trial.values(w * h);
  const Local<int> tile(8 * 2), table(3);
  trial.run(
      Range::create2D((w + 5) / 6 * 8, (h + 1) / 2 * 2, 8, 2),
      [&](int, int y) {
        const int own = getLocalId(0), x = getGroupId(0) * 6 + own - 1;
        const int place = getLocalId(1) * 8 + own;
        if (place < 3) table[place] = weights[place];
        tile[place] = in[std::min(y, h - 1) * w + std::clamp(x, 0, w - 1)];
        localBarrier();
        if (own == 0 || own == 7 || x >= w || y >= h) return;
        out[y * w + x] +=
            table[0] * tile[place - 1] + table[1] * tile[place] + table[2] * tile[place + 1];
      },
      out);
}

MERGING_CASE(Groups, EachGroupHasItsOwnRounds) {
  constexpr int side = 12;
  const int groups = trial.length() / 8 + 1;
  const auto rounds = trial.values(groups, 0, 4);
  auto ring = trial.values(groups * side);
  const Local<std::int16_t> shared(side);
  const Local<int> remaining(1);
  trial.run(
      Range::create(groups * side, side),
      [&](int i) {
        const int own = getLocalId();
        if (rounds[getGroupId()] == 4) return;
        if (own == 5) remaining[0] = rounds[getGroupId()];
        localBarrier();
        while (remaining[0] > 0) {
          shared[own] = std::int16_t(ring[i]);
          localBarrier();
          ring[i] += shared[(own + 1) % side];
          if (own == 7) remaining[0] -= 1;
          localBarrier();
        }
      },
      ring);
}

MERGING_CASE(Groups, GlobalMemoryAcrossABarrier) {
  const std::array<int, 3> size = trial.volume();
  const int w = size[0] / 4 * 4 + 4, h = size[1] / 2 * 2 + 2, d = size[2] / 2 * 2 + 2;
  auto cells = trial.values(w * h * d);
  int total = 0;
  trial.run(
      Range::create3D(w, h, d, 4, 2, 2),
      [&](int x, int y, int z) {
        std::array<int, 4> kept{};
        kept[(x + z) % 4] = cells[((z ^ 1) * h + (y ^ 1)) * w + (x ^ 3)];
        kiln::globalBarrier();
        cells[(z * h + y) * w + x] += kept[x % 4] + getGroupId(2) * getLocalSize(1);
        kiln::atomicAdd(total, getLocalId(2) + getNumGroups(1));
      },
      cells);
  trial.keep(std::vector{total});
}

MERGING_CASE(Groups, LocalAtomics) {
  constexpr int side = 8;
  const int n = trial.length();
  const auto in = trial.values(n, 0, side - 1);
  auto counts = trial.values(side);
  const Local<int> bins(side);
  trial.canMergeAcross = false;
  trial.run(
      Range::cover(n, side),
      [&](int i) {
        bins[getLocalId()] = 0;
        localBarrier();
        if (i < n) kiln::atomicAdd(bins[in[i]], 1);
        localBarrier();
        kiln::atomicAdd(counts[getLocalId()], bins[getLocalId()]);
      },
      counts);
}

MERGING_CASE(Groups, OneItemFailsBetweenBarriers) {
  constexpr int side = 8;
  const int n = trial.length() / side * side + side, culprit = trial.number(0, n - 1);
  auto out = trial.values(n);
  const Local<int> shared(side);
  trial.expectedFailure = std::to_string(culprit);
  trial.canMergeAcross = false;
  trial.run(Range::create(n, side), [&](int i) {
    shared[getLocalId()] = i;
    localBarrier();
    if (i == culprit) throw std::runtime_error("refused");
    localBarrier();
    out[i] = shared[side - 1 - getLocalId()];
  });
}

} // namespace
