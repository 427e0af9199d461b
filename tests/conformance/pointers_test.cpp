// Raw pointers, whose extents come from the kernel's indices.
#include "on_device.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstdlib>
#include <memory>
#include <numeric>

// NOLINTBEGIN(*-avoid-c-arrays): they are what is tested
namespace {

CONFORMANCE_SUITE(Pointers);

using Ints = std::vector<int>;

Ints ramp(int count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST_P(Pointers, GuardsAndClampsLimitTheIndex) {
  const int n = 1000;
  const Ints values = ramp(n);
  const int* in = values.data();
  agree(n, [=](int i) {
    return (i > 0 && i < n - 1 ? in[i - 1] + in[i + 1] : -1) + in[std::min(i + 2, n - 1)] -
           in[(i + 7) % n];
  });
}

TEST_P(Pointers, MemoryMayBeAnywhere) {
  static const int primes[6] = {2, 3, 5, 7, 11, 13};
  int sums[4] = {100, 200, 300, 400};
  const auto owned = std::make_unique<short[]>(4);
  launch(4, [from = &primes[0], to = &sums[0], &owned](int i) {
    for (int k = 0; k < 3; ++k) to[i] += from[i + k];
    owned[i] = static_cast<short>(-i);
  });
  EXPECT_EQ(std::to_array(sums), (std::array{110, 215, 323, 431}));
  EXPECT_EQ(owned[3], -3);
}

TEST_P(Pointers, APointerMayLieOutsideItsArray) {
  Ints values = ramp(10);
  int* fromThousand =
      std::bit_cast<int*>(std::bit_cast<std::uintptr_t>(values.data()) - 1000 * sizeof(int));
  const int* middle = values.data() + 9;
  Ints out(10);
  launch(10, [&, fromThousand, middle](int i) {
    out[i] = (i % 2 == 0 ? middle : fromThousand + 1009)[-i];
  });
  EXPECT_EQ(out, Ints(values.rbegin(), values.rend()));
}

TEST_P(Pointers, APointerThatIsNotFollowedMayBeAnything) {
  struct Options {
    const int* bias;
    int gain;
  };
  const Ints values = ramp(8);
  for (const std::uintptr_t address : {std::uintptr_t{0}, std::uintptr_t{24}, ~std::uintptr_t{7}}) {
    const auto* wild = std::bit_cast<const int*>(address);
    const auto* options = std::bit_cast<const Options*>(address);
    const int* none = nullptr;
    agree(8, [=, in = values.data()](int i) {
      return in[i] > 100       ? wild[i] + options->bias[i] * options->gain
             : none != nullptr ? none[i]
                               : in[i];
    });
  }
}

TEST_P(Pointers, LoopsGiveBounds) {
  const Ints values = ramp(300);
  const int* in = values.data();
  const int step = values[7];
  agree(20, [=, first = values.begin() + 5, last = values.end()](int i) {
    int sum = std::accumulate(first, last, 0) + std::accumulate(in + i, in + 2 * i, 0);
    for (int k = i; k < 300; k += step) sum += in[k];
    for (int k = 0; k < in[50] / 2; ++k) sum += in[k];
    for (int k = 299; k >= i && in[k] != 40; --k) sum += in[k];
    return sum;
  });
}

TEST_P(Pointers, CountersMayRunOnOrBeScaled) {
  const Ints values = ramp(300);
  agree(20, [in = values.data(), width = values[4], height = values[3], most = values[64]](int i) {
    int sum = 0;
    const int* next = in + i;
    for (int z = 0; z < 2; ++z)
      for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x) sum += x * *next++;
    for (int step = most; step > 0; step /= 2) sum += in[i + step];
    for (int step = 1; step < most; step *= 2) sum += in[2 * i + step];
    return sum;
  });
}

TEST_P(Pointers, ALimitThatIsNeverMetLimitsNothing) {
  const Ints values = ramp(1000);
  agree(8, [in = values.data(), count = values.size(), step = std::size_t(values[3]),
            never = SIZE_MAX - values[0]](std::size_t i) {
    int sum = 0;
    for (std::size_t k = i; k < count && k < never; k += step) sum += in[k];
    return sum;
  });
  agree(8, [in = values.data(), step = 0x10000001U + values[0]](unsigned i) {
    int sum = 0;
    int done = 0;
    for (unsigned k = i; k < UINT_MAX && done < 900; k += step) sum += in[done++];
    return sum;
  });
}

TEST_P(Pointers, BoundsAreThoseAfterEarlierLaunches) {
  const Ints values = ramp(3000);
  Ints out(4);
  int start = 0;
  auto first = kiln::makeKernel([&] { start = 2000; });
  const kiln::Event pending = first.setDevice(GetParam()).executeAsync(1);
  launch(4, [&, in = values.data()](int i) { out[i] = in[start + i]; });
  EXPECT_EQ(out, (Ints{2000, 2001, 2002, 2003}));
}

TEST_P(Pointers, NarrowOrClampedDataMayBeAnIndex) {
  const std::vector<unsigned char> bytes{255, 0, 7, 200};
  const Ints wide{-5, 1000, 3, 255};
  const Ints values = ramp(256);
  agree(4, [&, in = values.data()](int i) {
    return in[bytes[i]] + in[std::clamp(wide[i], 0, 255)] + in[wide[i] & 15];
  });
}

TEST_P(Pointers, APointerToAClassLeadsToOneObjectOrToMany) {
  struct Point {
    float x, y, z;
  };
  struct Table {
    int entries[4];
    int bias;
  };
  std::vector<Point> points(50, {1, 2, 3});
  const std::vector<Point> others(50, {4, 5, 6});
  const auto table = std::make_shared<Table>(Table{{7, 8, 9, 10}, 100});
  const Ints choices(50, 2);
  launch(50, [&, many = points.data(), flat = others.data()](int i) {
    many[i].y +=
        static_cast<float>(table->entries[choices[i]] + table->bias) + (&flat->x)[3 * i + 2];
  });
  for (const Point& point : points) ASSERT_EQ(point.x + point.y + point.z, 121);
}

TEST_P(Pointers, RowsOfATableAreFollowed) {
  std::vector<Ints> storage(5, Ints(30, 1));
  std::vector<int*> table;
  table.reserve(storage.size() + 1);
  for (Ints& row : storage) table.push_back(row.data());
  table.push_back(nullptr);
  launch(kiln::Range::create2D(28, 5),
         [rows = table.data()](int x, int y) { rows[y][x + 1] += 30 * y + x; });
  for (int y = 0; y < 5; ++y)
    for (int x = 0; x < 30; ++x) ASSERT_EQ(storage[y][x], x == 0 || x == 29 ? 1 : 30 * y + x);
}

TEST_P(Pointers, ContainersBehindAPointerAreFollowed) {
  struct Domain {
    Ints cells;
    const int* weights;
  };
  const Ints weights = ramp(6);
  const auto domain = std::make_unique<Domain>(Domain{Ints(6, 2), weights.data()});
  launch(6, [pointer = domain.get()](int i) { pointer->cells[i] *= pointer->weights[i]; });
  EXPECT_EQ(domain->cells, (Ints{0, 2, 4, 6, 8, 10}));
}

TEST_P(Pointers, OverlappingPointersAlias) {
  Ints values = ramp(8);
  launch(4, [first = values.data(), second = values.data() + 1](int i) {
    first[2 * i + 1] = 50;
    second[2 * i] += 1;
  });
  EXPECT_EQ(values, (Ints{0, 51, 2, 51, 4, 51, 6, 51}));
}

TEST_P(Pointers, DisjointPartsOfOneArrayDoNotAlias) {
  Ints values = ramp(2000);
  launch(1000, [to = values.data(), from = values.data()](int i) { to[i] = from[i + 1000]; });
  EXPECT_EQ(values[999], 1999);
  EXPECT_EQ(values[1000], 1000);
}

TEST_P(Pointers, ReduceReadsThroughThem) {
  const Ints values = ramp(6000);
  const int* in = values.data();
  EXPECT_EQ(kiln::reduce(GetParam(), kiln::Range::create(6000), 0L, std::plus<>(),
                         [=](int i) { return in[i]; }),
            5999L * 3000);
  EXPECT_EQ(kiln::reduce(GetParam(), kiln::Range::create2D(100, 60), 0L, std::plus<>(),
                         [=](int x, int y) { return in[100 * y + x]; }),
            5999L * 3000);
}

TEST_P(Pointers, HalvesAreRoundedAsOnTheHost) {
  const auto bitsOf = [](_Float16 value) { return std::bit_cast<std::uint16_t>(value); };
  agree(1 << 16, [=](int i) {
    const auto half = std::bit_cast<_Float16>(static_cast<std::uint16_t>(i));
    // The bits of a NaN differ between devices.
    if (!std::isfinite(static_cast<float>(half))) return std::array<std::uint16_t, 5>{};
    // The next half up is 2^-10 of this one away at most, so these come close to every tie.
    const float near = static_cast<float>(half) * (1 + static_cast<float>(i % 5) * 0x1p-12F);
    return std::array{bitsOf(static_cast<_Float16>(near)),
                      bitsOf(static_cast<_Float16>(double{near} * (1 + 0x1p-40))),
                      bitsOf(half * static_cast<_Float16>(3) - half),
                      bitsOf(static_cast<_Float16>(i)), bitsOf(half < 1 ? -half : half)};
  });
}

} // namespace
// NOLINTEND(*-avoid-c-arrays)
