// Loads, stores, and the types of what they move.
#include "trial.hpp"

#include <cmath>
#include <span>

namespace {

using kiln::Range;

MERGING_CASE(Memory, OverlappingViewsRunUnmerged) {
  const int n = trial.length();
  auto all = trial.values(n + 1), out = trial.values(n);
  const std::span<int> first(all.data() + 1, n), second(all);
  trial.canMerge = trial.canUseLanes = false;
  trial.run(
      n,
      [&](int i) {
        first[i] = i;
        second[i + 1] += 5;
        out[i] = first[i];
      },
      all, out);
}

MERGING_CASE(Memory, ViewsMayStartAnywhere) {
  const int n = trial.length();
  const auto source = trial.values(n + 3);
  auto target = trial.values(n + 8);
  const auto in = std::span(source).subspan(trial.number(0, 3), n);
  const auto out = std::span(target).subspan(trial.number(0, 4), n);
  trial.run(n, [&](int i) { out[i] += in[i]; }, target);
}

MERGING_CASE(Memory, UpdatesHappenOnce) {
  const auto size = trial.area();
  const int w = size.first, pitch = w + trial.multiple(0, 5);
  const kiln::Buffer<int> cells(trial.values(pitch * size.second));
  trial.run(
      Range::create2D(w, size.second),
      [=](int x, int y) {
        cells[y * pitch + x] += x;
        if (cells[y * pitch + x] % 3 == 0) cells[y * pitch + x] *= 5;
      },
      cells);
}

MERGING_CASE(Memory, ItemSeesItsOwnStoresInOrder) {
  const int n = trial.length(), shared = trial.number(0, 3);
  const auto picks = trial.values(n, 0, 3);
  auto out = trial.values(4 * n);
  trial.run(
      n,
      [&](int i) {
        out[4 * i] = 1;
        out[4 * i + picks[i]] += 10;
        out[4 * i + 1] = out[4 * i + shared];
        if (picks[i] > 1) out[4 * i + 1] += 100;
        out[4 * i + (i & 3)] -= out[4 * i + 1];
        out[4 * i + 3] += out[4 * i];
      },
      out);
}

MERGING_CASE(Memory, SkippedElementsKeepTheirValues) {
  const int n = trial.length();
  const auto in = trial.values(n);
  auto out = trial.values(n), sparse = trial.values(2 * n);
  trial.run(
      n,
      [&](int i) {
        if (in[i] > -70) out[i] = in[i];
        sparse[2 * i] += i;
      },
      out, sparse);
}

MERGING_CASE(Memory, BytesAndShortsKeepTheirSigns) {
  const int n = trial.length(), shift = trial.multiple(0, 5);
  const auto bytes = trial.values<std::int8_t>(n + shift);
  const auto shorts = trial.values<std::uint16_t>(n, 0, 65535);
  auto pixels = trial.values<std::uint8_t>(3 * n, 0, 255);
  auto out = trial.values<std::int16_t>(n);
  trial.run(
      n,
      [&](int i) {
        out[i] = std::int16_t(bytes[i + shift] * 3 + (shorts[i] >> 3));
        for (int part = 0; part < 3; ++part)
          pixels[3 * i + part] += std::uint8_t(bytes[i] / (part + 2));
      },
      pixels, out);
}

struct Record {
  double weight;
  float height;
  std::int16_t count;
  std::int8_t tag;
  bool isSet;
};

MERGING_CASE(Memory, FieldsOfMixedSizesStayApart) {
  const int n = trial.length();
  std::vector<Record> in, out(n);
  for (const int value : trial.values(n))
    in.push_back(
        {value / 3.0, float(value), std::int16_t(-value), std::int8_t(value), value % 2 == 0});
  trial.run(
      n,
      [&](int i) {
        out[i] = in[n - 1 - i];
        if (in[i].isSet) out[i].count = std::int16_t(out[i].count + in[i].tag);
        out[i].weight += in[i].height;
        out[i].isSet = !out[i].isSet;
      },
      out);
}

MERGING_CASE(Memory, DoublesAndLongsKeepTheirHalves) {
  const int n = trial.length();
  const double divisor = trial.number(3, 9);
  const auto in = trial.values<double>(n + 1);
  auto out = trial.values<double>(n);
  auto wide = trial.values<std::int64_t>(n);
  trial.run(
      n,
      [&](int i) {
        out[i] += in[i] / divisor - in[i + 1];
        wide[i] = wide[i] * 0x123456789 - i;
      },
      out, wide);
}

MERGING_CASE(Memory, EachItemHasItsOwnPrivateArray) {
  const int n = trial.length(), count = trial.number(0, 5);
  const auto in = trial.values(n + count, 0, 5);
  auto out = trial.values(n);
  trial.run(
      n,
      [&](int i) {
        int counts[6] = {};
        for (int k = 0; k < count; ++k) counts[in[i + k]] += k + 1;
        if (i % 3 == 0) counts[count] = 50;
        out[i] = counts[in[i]] - 7 * counts[count];
      },
      out);
}

constexpr std::int16_t primes[] = {2, 3, 5, 7, 11, 13, 17, -19};

MERGING_CASE(Memory, TablesAndConstantsAreRead) {
  const int n = trial.length();
  const auto taps = trial.values(trial.multiple(1, 7));
  const kiln::Constant<int> weights{taps};
  auto out = trial.values(n);
  trial.run(
      n,
      [&](int i) {
        int sum = primes[out[i] & 7];
        for (int k = 0; k < int(weights.size()); ++k) sum += weights[k] * primes[(i + k) % 8];
        out[i] = sum;
      },
      out);
}

MERGING_CASE(Memory, RowsOfANestedVectorStayApart) {
  const auto size = trial.area();
  std::vector<std::vector<int>> rows(size.second);
  for (std::vector<int>& row : rows) row = trial.values(trial.number(0, size.first));
  trial.run(Range::create2D(size.first, size.second), [&](int x, int y) {
    if (x < int(rows[y].size())) rows[y][x] += x - y;
  });
  for (const std::vector<int>& row : rows) trial.keep(row);
}

MERGING_CASE(Memory, FunctionsOfKnownScalarsRoundTheSame) {
  const int n = trial.length(), count = trial.number(1, 3);
  auto out = trial.values<float>(2 * n);
  trial.isExact = false;
  trial.run(
      n,
      [&](int i) {
        out[i] = std::exp(float(count) / 3) + std::pow(float(i), float(count));
        for (int k = 0; k < count; ++k) out[n + i] += std::log(float(n + k)) / float(n);
      },
      out);
}

/// The last block has one real item. Only for that one is the second store seen to hit the first.
MERGING_CASE(Memory, ItemPastTheEndUndoesNoStore) {
  const int n = 96 * trial.number(0, 2) + 1;
  auto cells = trial.values(2 * n), out = trial.values(n);
  trial.run(
      n,
      [&](int i) {
        cells[2 * i] = 1;
        cells[2 * i + (i & 1)] = 2;
        kiln::atomicAdd(out[i], cells[2 * i]);
      },
      cells, out);
}

} // namespace
