// What a kernel may reach on the host.
#include "on_device.hpp"

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <string_view>

namespace {

CONFORMANCE_SUITE(Data);

struct Body {
  bool alive;
  alignas(16) std::array<float, 3> position;
  struct {
    std::int16_t id;
    double mass;
  } info;
  unsigned kind : 3, age : 13;
};

TEST_P(Data, PaddedStructs) {
  std::vector<Body> bodies(33, {true, {1, 2, 3}, {-7, 0.5}, 5, 100});
  launch(33, [&](int i) {
    Body& body = bodies[i];
    body.position[2] += body.info.id, body.info.mass *= i, body.age += body.kind,
        body.alive = (i & 1) != 0;
  });
  const Body& last = bodies[32];
  EXPECT_TRUE(!last.alive && last.position[2] == -4 && last.info.mass == 16 && last.age == 105 &&
              last.kind == 5);
}

struct [[gnu::packed]] Packed {
  char tag;
  double value;
  short low;
  long wide : 40;
  int rest : 17;
};

struct alignas(64) Aligned {
  int value;
};

TEST_P(Data, PackedAndOverAlignedStructs) {
  std::vector<Packed> packed(5, {'a', 1.5, -3, -70'000'000'000, -9});
  std::vector<Aligned> aligned(5, {2});
  launch(5, [&](int i) {
    Packed copy = packed[i];
    copy.value *= i, copy.wide += copy.low, copy.rest -= aligned[i].value;
    packed[i] = copy;
    aligned[i].value = static_cast<int>(reinterpret_cast<std::uintptr_t>(&aligned[i]) % 64) + i;
  });
  EXPECT_TRUE(packed[4].tag == 'a' && packed[4].value == 6 && packed[4].wide == -70'000'000'003 &&
              packed[4].rest == -11);
  EXPECT_EQ(aligned[3].value, 3);
}

#pragma pack(push, 1)
struct Wire {
  char tag;
  int first;
  int second;
};
#pragma pack(pop)

TEST_P(Data, PlainPointersToPackedMembers) {
  const std::vector<Wire> wires{{'a', 1, 2}, {'b', 3, 4}};
  agree(8, [&](int i) {
    std::array<Wire, 2> mine{wires[1], wires[0]};
    const auto second = [](const Wire& wire) {
      return reinterpret_cast<const int*>(&wire.tag + offsetof(Wire, second));
    };
    mine[i % 2].second += i;
    return *second(mine[i / 4]) * 10 + *second(wires[i % 2]);
  });
}

TEST_P(Data, SkippedElementsKeepTheirValues) {
  std::vector<int> sparse(100, 7);
  launch(100, [&](int i) {
    if (i % 10 == 0) sparse[i] = 0;
  });
  launch(50, [&](int i) { sparse[2 * i + 1] = 1; });
  launch(2, [&](int i) { sparse[i] = 2; });
  for (int i = 2; i < 100; ++i) ASSERT_EQ(sparse[i], i % 2 == 1 ? 1 : i % 10 == 0 ? 0 : 7);
}

TEST_P(Data, OverlappingViewsAlias) {
  std::vector<int> whole(20);
  const std::span<int> low(whole.data(), 15), high(whole.data() + 5, 15);
  launch(10, [=](int i) {
    low[i + 5] = i;
    high[i] += &low[5] == high.data() ? 100 : -100;
  });
  for (int i = 0; i < 10; ++i) EXPECT_EQ(whole[i + 5], 100 + i);
}

TEST_P(Data, ScalarThatLiesInAWrittenContainerIsNotACopy) {
  std::vector<int> values{1, 2};
  const int& first = values[0];
  launch(1, [&] {
    values[0] = 40;
    values[1] += first;
  });
  EXPECT_EQ(values[1], 42);
}

TEST_P(Data, ViewsOfDifferentTypesAlias) {
  std::vector<std::uint32_t> words(4, 0);
  const std::span<unsigned char> bytes(reinterpret_cast<unsigned char*>(words.data()) + 1, 15);
  launch(4, [&](std::size_t i) {
    words[i] = 1;
    bytes[4 * i] = 2;
    words[i] += 1;
  });
  EXPECT_EQ(words, std::vector<std::uint32_t>(4, 0x202));
}

struct Histogram : kiln::Kernel {
  std::vector<int> samples{0, 3, 3, 1, 3};
  std::array<int, 4> bins{};
  int weight = 2;
  int last = -1;
  std::map<int, std::function<void()>> untouched;
  void run() override {
    kiln::atomicAdd(bins[samples[getGlobalId()]], weight);
    if (getGlobalId() == 4) last = samples[4];
  }
};

TEST_P(Data, WritesToMembersAndCapturesReachTheHost) {
  Histogram histogram;
  execute(histogram, 5, 2);
  EXPECT_EQ(histogram.bins, (std::array{4, 4, 0, 12}));
  EXPECT_EQ(histogram.last, 3);

  std::vector<int> out(1);
  auto counter = kiln::makeKernel([count = 0, &out]() mutable { out[0] = ++count; });
  execute(counter, 1), execute(counter, 1);
  EXPECT_EQ(out[0], 2);
}

TEST_P(Data, NestedContainers) {
  std::vector<std::vector<int>> ragged{{1}, {}, {1, 2, 3}};
  launch(3, [&](int row) {
    for (int& x : ragged[row]) x *= static_cast<int>(ragged[row].size());
  });
  EXPECT_EQ(ragged, (std::vector<std::vector<int>>{{1}, {}, {3, 6, 9}}));

  const std::vector<std::vector<std::string>> words{
      {"a", "a string too long to lie inside its object"}, {"xyz"}};
  agree(2, [&](int i) {
    return words[i].back().size() * 1000 + words[i].back()[2] + words[i][0].c_str()[1];
  });

  const std::vector<std::span<const int>> views{ragged[2], std::span(ragged[2]).subspan(1), {}};
  agree(3, [&](int i) {
    return std::accumulate(views[i].begin(), views[i].end(), views[i].data() == nullptr ? -1 : 0);
  });
}

struct Planes {
  const char* label = "a pointer that the kernel never follows";
  std::array<std::vector<float>, 3> channels{{{1, 2}, {3, 4}, {5, 6}}};
  const void* another = nullptr;
  std::vector<float> front{7, 8}, back{0, 0};
};

TEST_P(Data, ContainersChosenAtRunTime) {
  Planes planes;
  agree(6, [&](int i) { return planes.channels[i % 3][i / 3] + planes.channels[1][0]; });
  agree(2, [&](int i) {
    float total = 0;
    for (const std::vector<float>& channel : planes.channels) total += channel[i];
    return total;
  });
  launch(
      2,
      [&](int i) {
        const bool isOdd = kiln::getPassId() % 2 == 1;
        (isOdd ? planes.front : planes.back)[i] = (isOdd ? planes.back : planes.front)[i] + 1;
      },
      3);
  EXPECT_EQ(planes.back, (std::vector{10.F, 11.F}));
}

TEST_P(Data, StringsViewsAndOtherHolders) {
  const std::vector<int> none, taps{1, 2, 3};
  const std::string text = "kernel";
  const std::string_view literal = "literal";
  const kiln::Constant<int> weights{taps};
  const std::vector<bool> flags{true, false, false, true, true, false};
  const auto owned = std::make_unique<std::pair<int, float>>(4, 0.5F);
  const std::span<const int, 3> fixed(taps.data(), 3);
  agree(6, [&](int i) {
    return static_cast<int>(none.size()) + text[i] * weights[i % 3] + literal[i] + fixed[i % 3];
  });
  agree(6, [&, ref = std::cref(taps)](int i) {
    return flags[i] ? owned->first + ref.get()[0] : static_cast<int>(flags.size());
  });
  agree(6, [&](int i) {
    return static_cast<int>(text.find("rn", i)) +
           (std::string_view(text).substr(i) == "nel" ? 100 : 0);
  });
}

// A short string lies inside its object: with libc++, where a long one has its pointer and size.
TEST_P(Data, ShortAndLongStrings) {
  struct Entry {
    std::string name;
    std::vector<int> after{1};
  };
  std::vector<Entry> entries(40);
  for (std::size_t length = 0; length < 40; ++length) entries[length].name.assign(length, 'a');
  launch(40, [&](int i) {
    for (int place = 0; char& letter : entries[i].name) letter = static_cast<char>('A' + place++);
    if (i > 30) entries[i].name[30] = '!';
  });
  const std::string all = "ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^!`abcdefg";
  for (std::size_t i = 0; i < 40; ++i) EXPECT_EQ(entries[i].name, all.substr(0, i));

  for (const std::size_t length : {3, 22, 23, 39}) {
    const std::string text = all.substr(0, length);
    agree(40, [&](int i) {
      return std::tuple(text.size(), text == entries[i].name, text[i % length],
                        length > 30 ? text[30] : ' ');
    });
  }
}

TEST_P(Data, LargeArraysByReference) {
  std::array<int, 500> squares{};
  int plain[100] = {}; // NOLINT(*-avoid-c-arrays)
  launch(100, [&](int i) { squares[i * 5UL] = plain[i] = i * i; });
  EXPECT_EQ(squares[495], 99 * 99);
  EXPECT_EQ(plain[99], 99 * 99);
}

TEST_P(Data, BuffersAreCapturedAndPassedByValue) {
  kiln::Buffer<int> now(std::vector{1, 2, 3}), next(3);
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the copy is under test
  const auto sum = [](kiln::Buffer<int> all) { return std::accumulate(all.begin(), all.end(), 0); };
  launch(3, [=](int i) { next[i] = now[i] + sum(now); });
  EXPECT_EQ(next[2], 9);
}

const std::vector<int> builtAtRunTime{4, 5, 6};
const double pi = std::acos(-1.0);
int neverWritten[] = {10, 20, 30}; // NOLINT(*-avoid-c-arrays)
std::array<float, 3> neverWrittenEither{0.5F, 1.5F, 2.5F};

struct Named {
  const char* name;
  const int* value;
};
constexpr std::array primes{2, 3, 5, 7, 11};
constexpr std::array<Named, 3> named{
    {{"two", primes.data()}, {"seven", &primes[3]}, {"none", nullptr}}};
constexpr auto largeTable = [] {
  std::array<unsigned, 20'000> table{};
  for (unsigned i = 0; i < table.size(); ++i) table[i] = i * 2654435761U;
  return table;
}();

class Filter {
public:
  static double weight(int i) {
    static const double root = std::sqrt(2.0);
    return taps[i] * root;
  }

private:
  static const std::vector<int> taps;
};
const std::vector<int> Filter::taps{1, 2, 3};

TEST_P(Data, ConstantGlobals) {
  agree(3, [](int i) { return Filter::weight(i); });
  static const std::array<short, 3> inFunction{-1, -2, -3};
  agree(
      3,
      [](int i) {
        return builtAtRunTime[i] * pi + neverWritten[i] + neverWrittenEither[i] + inFunction[i];
      },
      1e-12);
  agree(3, [](int i) {
    return std::string_view(named[i].name).size() * 100 + (named[i].value ? *named[i].value : 0);
  });
  agree(50, [](std::size_t i) { return largeTable[i * 400] + primes[i % 5]; });
}

} // namespace
