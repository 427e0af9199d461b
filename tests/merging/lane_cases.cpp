// What the thread pool's SIMD code treats specially. The ranges hold several of its widest blocks.
#include "trial.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <span>

namespace {

using kiln::Range;

std::pair<int, int> largeArea(Trial& trial) {
  return {trial.multiple(97, 230), trial.number(17, 41)};
}

MERGING_CASE(Lanes, ClampsAndEdgeTests) {
  const auto size = largeArea(trial);
  const int w = size.first, h = size.second, radius = trial.number(1, 3);
  const auto in = trial.values(w * h);
  std::vector<int> out(in.size());
  trial.run(
      Range::create2D(w, h),
      [&](int x, int y) {
        int total = 0;
        for (int dy = -radius; dy <= radius; ++dy)
          for (int dx = -radius; dx <= radius; ++dx) {
            total = 3 * (total % 1000) +
                    in[std::clamp(y + dy, 0, h - 1) * w + std::clamp(x + dx, 0, w - 1)];
            if (x + dx >= 0 && x + dx != w / 2 && x + dx < w && y + dy > 5)
              total ^= in[y * w + x + dx];
          }
        out[y * w + x] = total;
      },
      out);
}

MERGING_CASE(Lanes, ABlockThatIsGivenUpHasDoneNothing) {
  const auto size = largeArea(trial);
  const int w = size.first, edge = trial.number(1, w);
  auto first = trial.values(w * size.second), second = trial.values(w * size.second);
  trial.run(
      Range::create2D(w, size.second),
      [&](int x, int y) {
        first[y * w + x] += x > 40 ? 1 : 2;
        if (x < edge || y == 3) second[y * w + x] += first[y * w + x];
      },
      first, second);
}

MERGING_CASE(Lanes, AnItemThatBeginsAgainFinishesAgain) {
  const int n = trial.multiple(200, 300);
  const auto in = trial.values(n);
  std::vector<int> out(n);
  trial.run(
      n,
      [&](int i) {
        out[i] = -1;
        if (i < n - 1) out[i] = in[i + 1];
      },
      out);
}

MERGING_CASE(Lanes, IndicesThatWrapWithinABlock) {
  const int n = trial.multiple(300, 500), turn = trial.number(1, 290);
  const auto in = trial.values(n);
  const int huge = INT_MAX / 2;
  std::vector<long> out(n);
  trial.run(
      n,
      [&](int i) {
        const unsigned back = unsigned(i) - unsigned(turn);
        const auto over = int(unsigned(i) + unsigned(INT_MAX - turn));
        long total = long{over} + back + (over < 0 ? 5 : 7) + (back > 17 ? 11 : 13);
        if (i >= turn) total += in[back];
        if (i == turn || i == turn + 1)
          total += in[long{(i - turn) * huge} - (i - turn) * long{huge - 1}];
        out[i] = total + in[std::uint8_t(i + turn)];
      },
      out);
}

MERGING_CASE(Lanes, QuotientsAndRemaindersOfIds) {
  const int n = trial.multiple(700, 900), divisor = trial.number(1, 300),
            first = trial.number(-400, 0);
  const auto in = trial.values(n);
  std::vector<int> out(n);
  trial.run(
      Range::create(n).withOffset(first),
      [&](int i) {
        const int place = i - first;
        out[place] = in[place % divisor] + 3 * in[place / divisor] + i / divisor + i % -divisor +
                     in[place & 255] + (i >> 8) + in[(place + 100) % 512] +
                     int(unsigned(i) / unsigned(in[place] | 1) % 1000) +
                     int(long{i} % (in[place] | 1));
      },
      out);
}

template <class T>
void transposeBothWays(Trial& trial) {
  const auto size = largeArea(trial);
  const int w = size.first, h = size.second;
  const auto rows = trial.values<T>(w * h), columns = trial.values<T>(w * h);
  std::vector<T> byRow(rows.size()), byColumn(rows.size());
  trial.run(
      Range::create2D(w, h),
      [&](int x, int y) {
        byColumn[x * h + y] = rows[y * w + x];
        byRow[y * w + x] = columns[x * h + y];
      },
      byRow, byColumn);
}

MERGING_CASE(Lanes, TransposedBytes) { transposeBothWays<std::int8_t>(trial); }
MERGING_CASE(Lanes, TransposedDoubles) { transposeBothWays<double>(trial); }

MERGING_CASE(Lanes, RowsAsTheFirstId) {
  const auto size = largeArea(trial);
  const int columns = size.first, rows = size.second, depth = trial.number(0, 9);
  const auto a = trial.values(rows * depth), b = trial.values(depth * columns);
  auto c = trial.values(rows * columns);
  trial.run(
      Range::create2D(rows, columns),
      [&](int i, int j) {
        for (int k = 0; k < depth; ++k) c[i * columns + j] += a[i * depth + k] * b[k * columns + j];
      },
      c);
}

MERGING_CASE(Lanes, EachItemWalksItsOwnRow) {
  const int n = trial.length(), length = trial.number(0, 37), skip = trial.number(0, 2);
  const auto in = trial.values(n * length);
  const auto reals = trial.values<double>(n * length);
  std::vector<int> out(n);
  trial.run(
      n,
      [&](int i) {
        int total = 0;
        for (int k = skip; k < length; ++k)
          total = total % 1000 * 3 + in[i * length + k] + int(reals[i * length + k]);
        out[i] = total;
      },
      out);
}

MERGING_CASE(Lanes, SmallAndNegativeStrides) {
  const int n = trial.length();
  const auto bytes = trial.values<std::uint8_t>(3 * n, 0, 255);
  const auto words = trial.values(5 * n);
  std::vector<short> out(2 * n);
  trial.run(
      n,
      [&](int i) {
        out[2 * i + 1] = short(bytes[3 * i + 2] + 2 * bytes[3 * i] + words[n - 1 - i] +
                               3 * words[2 * i] + 5 * words[4 * i + 3] + 7 * words[5 * i + 4]);
      },
      out);
}

MERGING_CASE(Lanes, ChannelsOfSmallPixels) {
  const int n = trial.length();
  const auto bytes = trial.values<std::int8_t>(4 * n);
  const auto shorts = trial.values<short>(2 * n, -30000, 30000);
  std::vector<int> out(n);
  trial.run(
      n,
      [&](int i) {
        out[i] = bytes[2 * i + 1] + 3 * bytes[3 * i + 1] + 5 * bytes[4 * i] +
                 7 * std::uint8_t(bytes[4 * i + 3]) + 11 * shorts[2 * i] +
                 13 * std::uint16_t(shorts[2 * i + 1]);
      },
      out);
}

MERGING_CASE(Lanes, LoopsThatOnlySomeRowsEnter) {
  const auto size = largeArea(trial);
  const int w = size.first, h = size.second, rounds = trial.number(1, 5);
  const auto in = trial.values(w * h), counts = trial.values(h, 0, 4);
  std::vector<unsigned> out(in.size());
  trial.run(
      Range::create2D(w, h),
      [&](int x, int y) {
        unsigned total = 1;
        for (int k = 0; k < rounds; ++k) {
          total += in[k * w + x];
          for (int j = 0; j < counts[y]; ++j) total = 3 * total + in[j];
        }
        out[y * w + x] = total;
      },
      out);
}

MERGING_CASE(Lanes, LaterRowsMissAfterEarlierOnesHaveStored) {
  const auto size = largeArea(trial);
  const int w = size.first, h = size.second;
  const auto in = trial.values(w * h), isOn = trial.values(h, 0, 9);
  const auto limits = trial.values(h, 0, w);
  auto sums = trial.values(w * h);
  std::vector<int> copies(w * h), nexts(w * h);
  trial.run(
      Range::create2D(w, h),
      [&](int x, int y) {
        const int value = in[x * h + y];
        if (isOn[y] == 0) return;
        sums[y * w + x] += x < limits[y] ? value : 7;
        copies[y * w + x] = value;
        nexts[y * w + x] = value + 1;
      },
      sums, copies, nexts);
}

template <class F, class... Arrays>
void runInGroups(Trial& trial, const Range& range, F function, const Arrays&... written) {
  trial.canMerge = false;
  trial.run(range, function, written...);
}

MERGING_CASE(Lanes, ValuesAndPrivateArraysSurviveBarriers) {
  const int group = std::array{1, 7, 24, 64, 128, 200}[trial.number(0, 5)], n = 3 * group;
  const auto in = trial.values(n, 0, 100);
  const kiln::Local<int> shared{group};
  std::vector<int> out(n);
  runInGroups(
      trial, Range::create(n, group),
      [&](int i) {
        const unsigned own = kiln::getLocalId();
        std::array<int, 5> mine{};
        mine[in[i] % 5] = i;
        shared[own] = in[i];
        for (unsigned gap = 1; gap < unsigned(group); gap *= 2) {
          kiln::localBarrier();
          const int earlier = own >= gap ? shared[own - gap] : 0;
          kiln::localBarrier();
          shared[own] += earlier;
          mine[earlier % 5] += int(gap);
        }
        kiln::localBarrier();
        // The whole group agrees on this, though nothing shows that it must.
        for (int round = 0; round < shared[group - 1] % 4; ++round) {
          mine[round] += shared[(own + round) % group];
          kiln::localBarrier();
        }
        out[i] = shared[own] + mine[0] + 2 * mine[1] + 3 * mine[2] + 5 * mine[in[i] % 5];
      },
      out);
}

MERGING_CASE(Lanes, TilesWithGuardedEdges) {
  const int side = std::array{3, 8, 16, 16, 32}[trial.number(0, 4)], n = trial.number(20, 45);
  const auto a = trial.values(n * n), b = trial.values(n * n);
  const kiln::Local<int> left{side * side}, right{side * side};
  std::vector<int> product(n * n);
  runInGroups(
      trial, Range::cover2D(n, n, side, side),
      [&](int column, int row) {
        const int x = kiln::getLocalId(0), y = kiln::getLocalId(1);
        int total = kiln::getGroupId(1) * kiln::getNumGroups(0);
        for (int start = 0; start < n; start += side) {
          left[y * side + x] = row < n && start + x < n ? a[row * n + start + x] : 0;
          right[y * side + x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
          kiln::localBarrier();
          for (int k = 0; k < side; ++k) total += left[y * side + k] * right[k * side + x];
          kiln::localBarrier();
        }
        if (row < n && column < n) product[row * n + column] = total;
      },
      product);
}

MERGING_CASE(Lanes, BranchesThatEndInStores) {
  const int n = trial.multiple(200, 300);
  const auto in = trial.values(n, 0, 5);
  auto pairs = trial.values(2 * n), out = trial.values(n);
  trial.run(
      n,
      [&](int i) {
        const int slot = 2 * i + in[i] % 2;
        for (int k = 0; k < in[i]; ++k)
          if (pairs[2 * i] % 2 == 0) {
            pairs[slot] += k;
            pairs[2 * i] += 3;
          } else {
            pairs[2 * i] -= 7;
            pairs[slot] ^= k;
          }
        switch (in[i]) {
        case 0: pairs[slot] = 1, out[i] = pairs[2 * i]; break;
        case 1: pairs[slot] = 2, out[i] = -pairs[2 * i + 1]; break;
        case 2: out[i] = 5, pairs[slot] = out[i] + i; break;
        case 3: pairs[slot] = 4, out[i] = i; break;
        default: break;
        }
      },
      pairs, out);
}

template <class T = int>
std::vector<std::vector<T>> gridOf(Trial& trial, int width, int height) {
  std::vector<std::vector<T>> rows(height);
  for (std::vector<T>& row : rows) row = trial.values<T>(width);
  return rows;
}

template <class Rows>
void keepRows(Trial& trial, const Rows& rows) {
  for (const auto& row : rows) trial.keep(row);
}

MERGING_CASE(Lanes, NestedRowsAlongAndAcross) {
  const auto size = largeArea(trial);
  const int w = size.first, h = size.second;
  const auto in = gridOf(trial, w, h);
  const auto turned = gridOf<short>(trial, h, w);
  auto out = gridOf<long>(trial, w, h);
  trial.run(Range::create2D(w, h), [&](int x, int y) {
    out[y][x] += in[std::max(y - 1, 0)][std::min(x + 1, w - 1)] + 3 * turned[x][y];
    for (int k = 0; k < h; ++k) out[y][x] += long{in[y][k]} * in[k][x];
  });
  keepRows(trial, out);
}

MERGING_CASE(Lanes, StructsThatHoldVectors) {
  struct Node {
    int weight;
    std::vector<int> edges;
    std::vector<std::vector<char>> labels;
    int total;
  };
  const int n = trial.multiple(100, 200);
  std::vector<Node> nodes(n);
  for (Node& node : nodes)
    node = {trial.number(-9, 9), trial.values(trial.number(0, 6), 0, n - 1),
            gridOf<char>(trial, trial.number(0, 3), trial.number(0, 2)), 0};
  trial.run(n, [&](int i) {
    for (const int edge : nodes[i].edges) nodes[i].total += nodes[edge].weight;
    for (std::vector<char>& label : nodes[i].labels)
      for (char& letter : label) nodes[i].total += ++letter;
  });
  for (const Node& node : nodes) {
    trial.keep(std::array{node.total});
    keepRows(trial, node.labels);
  }
}

MERGING_CASE(Lanes, TablesOfRowPointers) {
  const auto size = largeArea(trial);
  const int w = size.first, h = size.second;
  const auto shared = trial.values(w + h);
  auto rows = gridOf(trial, w, h);
  std::vector<const int*> sources;
  std::vector<int*> targets;
  for (int y = 0; y < h; ++y) {
    sources.push_back(&shared[y + 1]);
    targets.push_back(rows[h - 1 - y].data());
  }
  trial.run(Range::create2D(w, h), [from = sources.data(), to = targets.data()](int x, int y) {
    to[y][x] += from[y][x - 1] * y;
  });
  keepRows(trial, rows);
}

MERGING_CASE(Lanes, GridsThatTakeTurns) {
  const auto size = largeArea(trial);
  const int w = size.first, h = size.second;
  auto even = gridOf(trial, w, h), odd = gridOf(trial, w, h);
  trial.passes = 3;
  trial.run(Range::create2D(w, h), [&](int x, int y) {
    const bool isOdd = kiln::getPassId() % 2 != 0;
    (isOdd ? even : odd)[y][x] = (isOdd ? odd : even)[(y + 1) % h][w - 1 - x] + x;
  });
  keepRows(trial, even);
  keepRows(trial, odd);
}

MERGING_CASE(Lanes, AnItemSeesItsOwnStoreThroughEitherGrid) {
  const int h = trial.multiple(100, 200);
  const auto picks = trial.values(h);
  auto left = gridOf(trial, 5, h), right = gridOf(trial, 5, h);
  trial.run(h, [&](int y) {
    std::vector<int>& row = picks[y] > 0 ? left[y] : right[y];
    for (int x = 1; x < int(row.size()); ++x) {
      row[0] += right[y][0] % 7;
      left[y][x] += row[x - 1] + right[y][0];
    }
  });
  keepRows(trial, left);
  keepRows(trial, right);
}

MERGING_CASE(Lanes, AtomicsInRowsAndBesideThem) {
  const int n = trial.multiple(300, 500);
  const auto keys = trial.values(n, 0, 20);
  auto counts = gridOf(trial, 7, 3);
  auto totals = trial.values(3);
  trial.run(
      n,
      [&](int i) {
        kiln::atomicAdd(counts[keys[i] / 7][keys[i] % 7], i);
        kiln::atomicAdd(totals[keys[i] / 7], 1);
      },
      totals);
  keepRows(trial, counts);
}

MERGING_CASE(Lanes, AnAtomicInEitherArrayNeedsTheHostsCode) {
  const int n = trial.multiple(300, 500);
  const auto keys = trial.values(n, 0, 5);
  auto rows = gridOf(trial, 1, 3);
  auto flat = trial.values(3);
  trial.canUseLanes = false;
  trial.run(
      n, [&](int i) { kiln::atomicAdd(keys[i] < 3 ? flat[keys[i]] : rows[keys[i] - 3][0], i); },
      flat);
  keepRows(trial, rows);
}

MERGING_CASE(Lanes, RowsThroughGroupMemory) {
  constexpr int group = 16;
  const int h = trial.number(3, 9);
  auto rows = gridOf(trial, group, h);
  const kiln::Local<int> shared{group};
  runInGroups(trial, Range::create(group * h, group), [&](int) {
    const int x = kiln::getLocalId();
    std::vector<int>& row = rows[kiln::getGroupId()];
    shared[x] = row[x];
    kiln::localBarrier();
    const int* source = x % 3 == 0 ? &row[x] : &shared[group - 1 - x];
    row[x] = *source + *(x % 2 == 0 ? source : &shared[0]);
  });
  keepRows(trial, rows);
}

/// Each item reads back, through `seen`, what it may have stored through `rows`.
void storeAndReadBack(Trial& trial, const std::vector<std::span<int>>& rows,
                      const std::vector<std::span<const int>>& seen) {
  trial.run(Range::create2D(rows[0].size(), rows.size()), [&](int x, int y) {
    const int before = seen[y][x];
    rows[y][x] += 5;
    rows[y][x] += seen[y][x] - before;
  });
}

MERGING_CASE(Lanes, RowsMayInterleaveWithOthersButNotOverlapThem) {
  const auto size = largeArea(trial);
  const int w = size.first, h = size.second;
  auto all = trial.values(2 * w * h);
  std::vector<std::span<int>> rows;
  std::vector<std::span<const int>> seen;
  for (int y = 0; y < h; ++y) {
    const std::span<int> pair = std::span(all).subspan((y + h / 2) % h * 2 * w, 2 * w);
    rows.push_back(pair.first(w));
    seen.emplace_back(pair.last(w));
  }
  trial.canUseLanes = trial.number(0, 1) == 0;
  if (const int y = trial.number(0, h - 1); !trial.canUseLanes) seen[y] = rows[y];
  storeAndReadBack(trial, rows, seen);
  trial.keep(all);
}

MERGING_CASE(Lanes, AScalarMayLieBetweenWrittenRowsButNotInOne) {
  const int n = trial.multiple(100, 200);
  auto all = trial.values(2 * n + 1), out = trial.values(n);
  const std::vector rows{std::span(all).first(n), std::span(all).last(n)};
  trial.canUseLanes = trial.number(0, 1) == 0;
  const int& last = all[trial.canUseLanes ? n : n - 1];
  trial.run(
      n,
      [&](int i) {
        rows[i % 2][i] = rows[1 - i % 2][i] = i;
        if (i == n - 1) out[i] = last;
      },
      all, out);
}

} // namespace
