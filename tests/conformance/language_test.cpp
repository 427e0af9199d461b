// Ordinary C++: names, control flow, classes and pointers.
#include "on_device.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <numeric>

namespace {

CONFORMANCE_SUITE(Language);

std::vector<int> ramp() {
  std::vector<int> data(64);
  std::iota(data.begin(), data.end(), -20);
  return data;
}

TEST_P(Language, NamesThatOpenClReserves) {
  int kernel = 1, global = 2, local = 3, constant = 4, half = 5, float4 = 6, größe = 7, M_PI_F = 8,
      get_global_id = 9;
  agree(4, [=](int uint) {
    const int barrier = kernel + global * local, sin = barrier - constant * half,
              restrict = sin + float4 * uint;
    const int t1 = restrict + größe, size_x = t1 * M_PI_F, _ = size_x + get_global_id,
              cl_khr_fp64 = _ ^ uint;
    return cl_khr_fp64 + barrier;
  });
}

TEST_P(Language, FloatingLiteralsKeepEveryBit) {
  const auto check = []<class Real>(Real) {
    using Limits = std::numeric_limits<Real>;
    static constexpr std::array<Real, 9> values{0,
                                                -Real{0},
                                                Real{1} / 3,
                                                Real{1} / 10,
                                                Limits::max(),
                                                Limits::denorm_min(),
                                                16777216,
                                                -Limits::infinity(),
                                                Limits::quiet_NaN()};
    agree(9, [](int i) { return values[i]; });
    agree(9, [](int i) {
      return [i]<std::size_t... Index>(std::index_sequence<Index...>) {
        Real chosen = 1;
        ((chosen = i == Index ? std::get<Index>(values) : chosen), ...);
        return chosen;
      }(std::make_index_sequence<9>());
    });
  };
  check(0.F), check(0.0);
}

TEST_P(Language, ComparisonsWithNaN) {
  const std::vector<float> values{1, 2, std::numeric_limits<float>::quiet_NaN()};
  agree(9, [&](int i) {
    const float a = values[i % 3], b = values[i / 3];
    int bits = 0;
    for (const bool holds : {a < b, !(a < b), a <= b, !(a >= b), a == b, a != b,
                             std::islessgreater(a, b), std::isunordered(a, b)})
      bits = bits * 2 + (holds ? 1 : 0);
    if (!(a > b)) bits += 1000;
    while (!(a >= b) && bits < 3000) bits += 700;
    return bits;
  });
}

TEST_P(Language, LoopsSwitchesAndEarlyExits) {
  const std::vector<int> data = ramp();
  agree(64, [&](int i) {
    int steps = 0;
    for (int j = 0; j < i; ++j) {
      if (j % 3 == 0 || (++steps > 20 && data[j] > 0)) continue;
      switch (j % 5) {
      case 1: steps += 2; [[fallthrough]];
      case 2: steps ^= 1; break;
      default:
        if (steps > 25) return -steps;
      }
    }
    return steps;
  });
}

TEST_P(Language, VariablesThatFeedEachOtherInALoop) {
  agree(20, [](int i) {
    unsigned a = 1, b = 2, c = 3, previous = 0;
    int k = 0;
    do {
      previous = a;
      std::swap(a, b);
      const unsigned sum = b + c;
      c = b - c, b = sum;
    } while (++k < i);
    return a + 7 * b + 31 * c + 101 * previous;
  });
}

TEST_P(Language, GotoIntoALoop) {
  agree(20, [](int i) {
    int total = 0, left = i;
    if (i % 3 == 1) goto middle; // NOLINT(*-avoid-goto)
    while (left > 0) {
      total += left * 3;
    middle:
      total ^= left--;
    }
    return total;
  });
}

struct Tally {
  int& count;
  ~Tally() { count = count * 2 + 10; }
};

TEST_P(Language, DestructorsRunOnEveryPath) {
  agree(4, [](int i) {
    int n = i;
    for (int k = 0; k < 3; ++k) {
      const Tally tally{n};
      if (k == 1) continue;
      if (k == i) return n;
    }
    return n;
  });
}

TEST_P(Language, UnionsAndTypePunning) {
  std::vector<float> floats{1.5F, -2.25F, 3e-40F, 1e30F};
  agree(4, [&](int i) {
    union {
      float real;
      std::array<std::uint8_t, 4> bytes;
      std::array<std::uint16_t, 2> halves;
    } pun{floats[i]};
    pun.bytes[i] ^= 0x55;
    std::uint32_t copied = 0;
    std::memcpy(&copied, &floats[i], sizeof copied);
    return pun.halves[i & 1] + copied + std::bit_cast<std::uint32_t>(floats[3 - i]);
  });
  std::vector<int> seen(4);
  launch(4, [&](int i) {
    const std::uint32_t two = 0x40000000;
    floats[i] = 1;
    std::memcpy(&floats[i], &two, sizeof two);
    seen[i] = static_cast<int>(floats[i]);
  });
  EXPECT_EQ(seen, std::vector(4, 2));
}

TEST_P(Language, OnePlaceIsAccessedAsSeveralTypes) {
  agree(4, [](int i) {
    std::array<float, 4> values{};
    for (int k = 0; k < 4; ++k) values[(i + k) % 4] = static_cast<float>(k);
    values[2] += 0.5F;
    std::uint64_t upper = 0;
    std::memcpy(&upper, &values[2], sizeof upper);
    alignas(8) std::array<std::uint16_t, 8> halves{};
    halves[i] = halves[4] = 7;
    return upper + std::bit_cast<std::array<std::uint64_t, 2>>(halves)[1] + halves[7 - i];
  });
}

const int* smaller(const int* a, const int* b) { return *a < *b ? a : b; }

TEST_P(Language, PointersIntoSeveralAddressSpaces) {
  static constexpr std::array primes{2, 3, 5, 7, 11};
  std::vector<int> data = ramp(), other(64, 9), out(64);
  agree(64, [&](int i) {
    const int mine = i / 2;
    return *smaller(smaller(&mine, &data[i]), &primes[i % 5]);
  });

  const kiln::Local<int> tile{8};
  launch(kiln::Range::create(64, 8), [&](int i) {
    int mine = 1;
    tile[i % 8] = 2;
    const std::array<int*, 4> places{&mine, &tile[i % 8], &data[i], &other[i]};
    *places[i % 4] += 100;
    out[i] = mine + tile[i % 8] + (places[i % 4] == &other[i] ? 1000 : 0);
  });
  for (int i = 0; i < 64; ++i) {
    ASSERT_EQ(out[i], i % 4 < 2 ? 103 : i % 4 == 2 ? 3 : 1003);
    ASSERT_EQ(data[i], i - 20 + (i % 4 == 2 ? 100 : 0));
    ASSERT_EQ(other[i], i % 4 == 3 ? 109 : 9);
  }
}

TEST_P(Language, LinkedListInPrivateMemory) {
  agree(8, [](int i) {
    struct Node {
      int value;
      Node* next;
    };
    std::array<Node, 8> nodes{};
    Node last{100, nullptr};
    Node* head = &last;
    for (int k = 0; k < i; ++k) head = &(nodes[k] = {k, head});
    int total = 0;
    for (const Node* node = head; node != nullptr; node = node->next)
      total = total * 3 + node->value;
    return total;
  });
}

TEST_P(Language, IntegersBesidePointersAreNotTakenForThem) {
  agree(16, [](int i) {
    struct {
      std::array<int, 16> targets;
      std::array<int*, 16> pointers;
      long number;
    } all{};
    for (int k = 0; k < 16; ++k) all.pointers[k] = &all.targets[k ^ i];
    all.number = i;
    *all.pointers[i] = 1;
    return all.number;
  });
  agree(4, [](int i) {
    int target = 5;
    union {
      long number;
      int* pointer;
    } either{.number = 12345};
    if (i > 1) either.pointer = &target;
    return i > 1 ? *either.pointer : 0;
  });
}

TEST_P(Language, SpansCopiedIntoPrivateArrays) {
  const std::vector<int> data = ramp(), other(5, 9);
  const std::span<const int> first = data, second = other;
  agree(10, [=](int i) {
    const std::array views{first, second, first.subspan(7)};
    return views[i % 3][i % 5] + views[i % 3].size();
  });
}

TEST_P(Language, BlockMovesOfAnyLength) {
  const std::vector<int> data = ramp();
  agree(20, [&](std::size_t i) {
    std::array<int, 64> copy{};
    std::memcpy(copy.data(), data.data(), sizeof copy);
    std::memmove(&copy[3], &copy[i], i * sizeof(int));
    std::memset(reinterpret_cast<char*>(copy.data()) + 1, 0xAB, i);
    return std::accumulate(copy.begin(), copy.end(), 0U,
                           [](unsigned hash, int value) { return hash * 31 + value; });
  });
}

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual float area() const = 0;
};
struct Box : Shape {
  explicit Box(float side) : side(side) {}
  [[nodiscard]] float area() const override { return side * side; }
  float side;
};
struct Disc : Shape {
  [[nodiscard]] float area() const override { return 3; }
};
struct Doubled : Shape {
  explicit Doubled(const Shape& inner) : inner(inner) {}
  [[nodiscard]] float area() const override { return 2 * inner.area(); }
  const Shape& inner;
};

float areaOf(const Shape& shape) { return shape.area(); }

TEST_P(Language, VirtualCallsOnObjectsMadeInTheKernel) {
  agree(6, [](int i) {
    const Box box(static_cast<float>(i));
    const Disc disc;
    const Doubled doubled(disc);
    const std::array<const Shape*, 3> shapes{&box, &disc, &doubled};
    return shapes[i % 3]->area() + areaOf((i & 1) != 0 ? static_cast<const Shape&>(box) : disc);
  });
}

TEST_P(Language, VirtualCallsOnHostObjectsOfKnownType) {
  const Box box(5);
  const Disc disc;
  const std::vector<Box> boxes{Box(1), Box(2)};
  agree(4, [&](int i) {
    const std::array<const Shape*, 3> shapes{&box, &disc, &boxes[i % 2]};
    return shapes[i % 3]->area() + areaOf(boxes[i / 2]);
  });
}

int twice(int x) { return 2 * x; }
int negated(int x) { return -x; }
constexpr std::array<int (*)(int), 3> operations{twice, negated, [](int x) { return x * x; }};

struct Counter {
  int count;
  int limit;
  [[nodiscard]] int up() const { return count + 1; }
  [[nodiscard]] int down() const { return count - 1; }
};

TEST_P(Language, FunctionAndMemberPointers) {
  agree(9, [](int i) { return operations[i % 3](i) + (i > 4 ? twice : negated)(i); });
  agree(4, [](int i) {
    const Counter counter{i, 50};
    return (counter.*((i & 1) != 0 ? &Counter::up : &Counter::down))() +
           counter.*(i > 1 ? &Counter::count : &Counter::limit);
  });
}

TEST_P(Language, VectorExtensions) {
  using Floats = float __attribute__((vector_size(16)));
  using Shorts = short __attribute__((vector_size(16)));
  agree(8, [](int i) {
    const auto x = static_cast<float>(i);
    Floats values = Floats{1, 2, x, 4} * x;
    values[i % 4] += 0.5F;
    const auto halves = std::bit_cast<Shorts>(values > 6 ? values : -values);
    return halves[i] + halves[7];
  });
}

} // namespace
