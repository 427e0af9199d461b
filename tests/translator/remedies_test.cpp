// Every remedy that a diagnostic or docs/diagnostics.md suggests builds, and works on OpenCL. A
// comment that starts with a diagnostic's name quotes the words that the code below it follows, and
// catalogue_test.cpp checks that the quotations leave no advice out.
#include "remedies_helper.hpp"

#include <kiln/kiln.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdio>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <variant>
#include <vector>

namespace {

using Ints = std::vector<int>;

kiln::Device openCl() { return kiln::Device::find("opencl"); }

/// A kernel that is given a device runs there or throws.
template <class F>
void run(const kiln::Range& range, const F& function) {
  kiln::makeKernel(function).setDevice(openCl()).execute(range);
}

/// What a function gives for the four items of one group.
template <class F>
Ints results(F function) {
  Ints out(4);
  run(kiln::Range::create(4, 4), [&](int i) { out[i] = function(i); });
  return out;
}

TEST(Remedies, Allocation) {
  // kiln-allocation: "size a container on the host and index it here"
  Ints out(4);
  run(4, [&](int i) {
    // kiln-allocation: "use a std::array"
    const std::array<int, 4> squares{0, 1, 4, 9};
    out[i] = squares[i];
  });
  EXPECT_EQ(out, (Ints{0, 1, 4, 9}));
}

TEST(Remedies, InputAndOutput) {
  testing::internal::CaptureStdout();
  const Ints stored = results([](int i) {
    // kiln-input-output: "use printf"
    // kiln-print-format: "give printf a string literal that matches its arguments"
    // kiln-print-format: "ignore its result"
    if (i == 2) std::printf("item %d;", i);
    return 3 * i;
  });
  // kiln-input-output: "store the values and print them on the host"
  for (const int value : stored) std::printf(" %d", value);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "item 2; 0 3 6 9");
}

TEST(Remedies, FunctionNames) {
  // kiln-unsupported: "store the value in a variable that is not const" "capture that"
  int length = sizeof __PRETTY_FUNCTION__;
  EXPECT_EQ(results([length](int) { return length; }), Ints(4, length));
}

TEST(Remedies, RecursionAndDepth) {
  // kiln-recursion: "write a loop" "with a std::array as its stack if it needs one"
  // kiln-too-deep: "replace the chain of calls with a loop"
  const auto fibonacci = [](int i) {
    std::array<int, 16> stack{i + 5};
    int sum = 0;
    for (int depth = 1; depth > 0;) {
      const int n = stack[--depth];
      if (n < 2) {
        sum += n;
      } else {
        stack[depth++] = n - 1;
        stack[depth++] = n - 2;
      }
    }
    return sum;
  };
  EXPECT_EQ(results(fibonacci), (Ints{5, 8, 13, 21}));
}

TEST(Remedies, HostPointer) {
  Ints storage{1, 2, 3, 4};
  const auto shared = std::make_shared<int>(100);
  const std::optional<Ints> maybe(std::in_place, 4, 1000);
  // kiln-host-pointer: "reach the data through a std::span" "a std::vector" "a reference"
  const std::span<const int> view(storage.data(), storage.size());
  const Ints copy(storage.rbegin(), storage.rend());
  const int& one = *shared;
  const Ints& held = maybe.value(); // NOLINT(bugprone-unchecked-optional-access)
  EXPECT_EQ(results([&](int i) { return view[i] + 10 * copy[i] + one + held[i]; }),
            (Ints{1141, 1132, 1123, 1114}));
}

TEST(Remedies, IndexFromData) {
  const Ints storage{10, 20, 30, 40};
  const Ints column{3, 0, 2, 2};
  const int* pointer = storage.data();
  const auto count = static_cast<int>(storage.size());
  // kiln-host-pointer: "capture std::span(pointer, count) in its place"
  const auto view = std::span(pointer, count);
  // kiln-host-pointer: "index it by std::clamp(index, 0, count - 1)"
  EXPECT_EQ(results([&](int i) {
              return view[column[i]] + pointer[std::clamp(column[i], 0, count - 1)];
            }),
            (Ints{80, 20, 60, 60}));
}

TEST(Remedies, SharedWrite) {
  int total = 0;
  // kiln-shared-write: "declare it inside the kernel" "use kiln::reduce" "kiln::atomicAdd"
  run(4, [&](int i) {
    int own = 0;
    for (int k = 0; k < i; ++k) own += k;
    kiln::atomicAdd(total, own);
  });
  EXPECT_EQ(total, 4);
  EXPECT_EQ(
      kiln::reduce(openCl(), kiln::Range::create(4), 0, std::plus<>(), [](int i) { return i; }), 6);
}

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual int sides() const = 0;
};
struct Triangle : Shape {
  [[nodiscard]] int sides() const override { return 3; }
};
struct Square final : Shape {
  [[nodiscard]] int sides() const override { return 4; }
};

TEST(Remedies, HostCall) {
  // kiln-host-call: "pass a lambda or functor by its own type"
  const auto twice = [](int value) { return 2 * value; };
  const std::negate<> negate;
  // kiln-host-call: "Capture the lambda or object by its own type"
  const Triangle triangle;
  // kiln-host-call: "make the class final"
  const auto owner = std::make_unique<Square>();
  const Square& square = *owner;
  EXPECT_EQ(
      results([&](int i) { return negate(twice(i)) + 10 * triangle.sides() * square.sides(); }),
      (Ints{120, 118, 116, 114}));
}

TEST(Remedies, RunTimeType) {
  const std::vector<std::variant<int, float>> values{1, 2.F, 3.F, 4};
  const auto classify = [&](int i) {
    const Triangle triangle;
    const Square square;
    const Shape& shape = i < 2 ? static_cast<const Shape&>(triangle) : square;
    // kiln-run-time-type: "call a virtual function" "use a std::variant"
    return shape.sides() + (std::holds_alternative<float>(values[i]) ? 10 : 0);
  };
  EXPECT_EQ(results(classify), (Ints{3, 13, 14, 4}));
}

int readSetting() noexcept { return static_cast<int>(testing::UnitTest::GetInstance() != nullptr); }
// kiln-run-time-static: "move it to namespace scope"
const int setting = readSetting();

const Ints& builtOnce() {
  static const Ints built(4, 100 * readSetting());
  return built;
}

thread_local int perThread = 1000;
// kiln-mutable-global: "make it an ordinary global"
int ordinary = 10'000;

TEST(Remedies, GlobalsAndStatics) {
  // kiln-run-time-static: "make it constexpr"
  static constexpr std::array taps{10, 20, 30, 40};
  // kiln-run-time-static: "get a reference to it before the launch"
  const Ints& built = builtOnce();
  // kiln-mutable-global: "bind it to a local reference and capture that"
  const int& mine = perThread;
  EXPECT_EQ(results([&](int i) { return setting + taps[i] + built[i] + mine + ordinary; }),
            (Ints{11'111, 11'121, 11'131, 11'141}));
}

TEST(Remedies, CopiedReference) {
  const int& value = ordinary;
  // kiln-copied-reference: "capture it by reference"
  const auto now = [&value](int) { return value; };
  // kiln-copied-reference: "copy it with an initialiser, as in [value = value]"
  const auto earlier = [value = value](int) { return value; };
  ++ordinary;
  EXPECT_EQ(results([&](int i) { return now(i) - earlier(i); }), Ints(4, 1));
  --ordinary;
}

// kiln-weak-function: "define it as an ordinary or an inline function"
int ordinaryHook(int value) { return value + 1; }
inline int inlineHook(int value) { return 2 * value; }

TEST(Remedies, WeakFunction) {
  EXPECT_EQ(results([](int i) { return inlineHook(ordinaryHook(i)); }), (Ints{2, 4, 6, 8}));
}

TEST(Remedies, OpenMp) {
  int plain = 0;
  std::atomic<int> standard = 0;
  // kiln-openmp: "use kiln::atomicAdd and the like" "std::atomic"
  run(4, [&](int i) { kiln::atomicAdd(plain, i), standard += 2; });
  EXPECT_EQ(plain + standard, 14);
}

// Only g++ has these two functions.
#if __has_builtin(__builtin_iceil)
int floorOnHost(double value) { return __builtin_ifloor(value); }

TEST(Remedies, Unreadable) {
  // kiln-unreadable: "keep it out of the kernel"
  const int floor = floorOnHost(10.5);
  // kiln-unreadable: "give Clang a flag of its own with -DKILN_CLANG_FLAGS=..."
  EXPECT_EQ(results([=](int i) { return floor + static_cast<int>(__builtin_iceil(i / 2.0)); }),
            (Ints{10, 11, 11, 12}));
}
#endif

TEST(Remedies, NoBody) {
  // kiln-no-body: "define it in a header" "in a C++ source of this target"
  // The integration tests follow this one:
  // kiln-no-body: "without CMake, name that source in -DKILN_SOURCES=..."
  // kiln-run-time-static: "make it an ordinary global there" "pass it as an argument"
  factorOfAnotherSource = 3;
  EXPECT_EQ(results([](int i) { return doubledInAHeader(i) + scaledInAnotherSource(i); }),
            (Ints{0, 5, 10, 15}));
}

TEST(Remedies, LocalsAndBuffers) {
  // kiln-no-body: "make the Local on the host" "capture it"
  // kiln-variable-stack: "a kiln::Local"
  const kiln::Local<int> tile(readSetting() + 3);
  // kiln-no-body: "make, read, write, fill and clone a Buffer on the host" "in a kernel, index it"
  const kiln::Buffer<int> first(4);
  first.fill(7);
  first.write()[1] = 8;
  const kiln::Buffer<int> second = first.clone();
  // kiln-nested-device-array: "capture each one that the kernel needs"
  run(kiln::Range::create(4, 4), [=](int i) {
    tile[i] = first[i];
    kiln::localBarrier();
    second[i] += tile[3 - i];
  });
  EXPECT_TRUE(std::ranges::equal(second.read(), Ints{14, 15, 15, 14}));
}

TEST(Remedies, OneLargeArray) {
  // kiln-nested-device-array: "use one large one with offsets"
  const kiln::Buffer<int> rows(Ints{1, 2, 3, 4, 5, 6, 7, 8});
  const Ints offsets{0, 1, 4, 6};
  EXPECT_EQ(results([&](int i) { return rows[offsets[i] + 1]; }), (Ints{2, 3, 6, 8}));
}

TEST(Remedies, LaunchInAKernel) {
  Ints sums(2);
  // kiln-no-body: "use a loop" "a range of more dimensions"
  run(kiln::Range::create2D(2, 3), [&](int x, int y) {
    for (int z = 0; z < 4; ++z) kiln::atomicAdd(sums[x], x + y + z);
  });
  EXPECT_EQ(sums, (Ints{30, 42}));
}

TEST(Remedies, Rand) {
  // kiln-no-body: "use kiln::Random" "with a stream for each work-item"
  const auto draw = [](int i) { return static_cast<int>(kiln::Random(7, i)() % 1000); };
  EXPECT_EQ(results(draw), (Ints{draw(0), draw(1), draw(2), draw(3)}));
}

TEST(Remedies, Locks) {
  int sum = 0;
  int most = 0;
  std::atomic<int> count = 0;
  // kiln-no-body: "use kiln::atomicAdd and the like" "std::atomic"
  run(100, [&](int i) {
    kiln::atomicAdd(sum, i);
    kiln::atomicMax(most, i);
    ++count;
  });
  EXPECT_EQ((Ints{sum, most, count}), (Ints{4950, 99, 100}));
}

TEST(Remedies, PlainCpp) {
  const auto compute = [](int i) {
    // kiln-long-double: "use double or float"
    const auto scaled = static_cast<unsigned>(i * 2.5 + static_cast<float>(i) * 1.5F);
    // kiln-inline-assembly: "write it in C++"
    // kiln-unsupported: "write it in standard C++"
    return static_cast<int>(std::rotl(scaled, 1));
  };
  EXPECT_EQ(results(compute), (Ints{0, 8, 16, 24}));
}

TEST(Remedies, Catch) {
  const Ints values{5, 6};
  // kiln-catch: "test the condition first"
  EXPECT_EQ(results([&](int i) { return i < std::ssize(values) ? values.at(i) : -1; }),
            (Ints{5, 6, -1, -1}));
  // kiln-catch: "catch kiln::KernelError around the launch"
  EXPECT_THROW(results([&](int i) { return values.at(i); }), kiln::KernelError);
}

TEST(Remedies, LargeArrays) {
  constexpr std::size_t slice = 100'000;
  Ints slices(4 * slice);
  const auto sum = [&](int i) {
    // kiln-variable-stack: "use a std::array of the largest size needed"
    std::array<int, 4> small{};
    std::iota(small.begin(), small.begin() + i + 1, 1);
    // kiln-private-memory: "keep large arrays in a container" "with a slice for each work-item"
    const std::span<int> large = std::span(slices).subspan(i * slice, slice);
    large[slice - 1 - i] = std::accumulate(small.begin(), small.end(), 0);
    return large[slice - 1 - i];
  };
  EXPECT_EQ(results(sum), (Ints{1, 3, 6, 10}));
}

TEST(Remedies, Indices) {
  // kiln-recursive-data: "keep the nodes in one std::vector and link them by index"
  struct Node {
    int value;
    int next;
  };
  const std::vector<Node> nodes{{0, 2}, {3, -1}, {2, 1}};
  const auto findNode = [&](int i) {
    int at = 0;
    while (nodes[at].value < i) at = nodes[at].next;
    return at;
  };
  // kiln-stored-pointer: "store an index"
  EXPECT_EQ(results(findNode), (Ints{0, 2, 2, 1}));
}

TEST(Remedies, ContainerChange) {
  // kiln-container-change: "resize and assign containers on the host"
  // kiln-container-change: "write to a std::vector<char> in place of a std::vector<bool>"
  std::vector<char> flags;
  std::span<char> view;
  auto kernel = kiln::makeKernel([&](int i) { view[i] = static_cast<char>(i % 2 == 1); });
  flags.resize(4);
  view = flags;
  kernel.setDevice(openCl()).execute(4);
  EXPECT_EQ(flags, (std::vector<char>{0, 1, 0, 1}));
}

unsigned mix(unsigned value, int rounds) {
  for (int round = 0; round < rounds; ++round) value = value * value + 1;
  return value;
}

TEST(Remedies, TooLarge) {
  std::vector<unsigned> values{1, 2};
  // kiln-too-large: "call large helpers from a loop, not from many places" "split the kernel"
  run(2, [&](int i) {
    for (int call = 0; call < 100'000; ++call) values[i] = mix(values[i], 2);
  });
  run(2, [&](int i) { values[i] = mix(values[i], 3); });
  EXPECT_EQ(values, (std::vector{mix(1, 200'003), mix(2, 200'003)}));
}

// kiln-unportable-name: "use a named type that is declared outside any lambda"
enum class Step : std::uint8_t { Small = 1, Large = 5 };
template <Step Size>
struct Stride {
  int operator()(int i) const { return i * static_cast<int>(Size); }
};

TEST(Remedies, Binding) {
  EXPECT_EQ([] { return results(Stride<Step::Large>()); }(), (Ints{0, 5, 10, 15}));
}

constexpr std::array<int, 6> defaults{};

TEST(Remedies, AddressOfAConstant) {
  const std::span<const int> view = std::span(defaults).subspan(2);
  // kiln-unsupported: "capture a std::span of the constant" "compare with that"
  const std::span whole(defaults);
  EXPECT_EQ(results([&](int i) { return static_cast<int>(&view[i] - whole.data()); }),
            (Ints{2, 3, 4, 5}));
}

TEST(Remedies, GroupsInAnAlgorithm) {
  // kiln-unsupported: "use the global id" "launch a kernel of your own with groups"
  EXPECT_EQ(kiln::reduce(openCl(), 8, 0, std::plus<>(), [] { return kiln::getGlobalId() % 4; }),
            12);
  EXPECT_EQ(results([](int /*i*/) { return kiln::groupReduce(kiln::getLocalId()); }), Ints(4, 6));
}

TEST(Remedies, HostOnly) {
  std::vector<Ints> lists(2);
  // kiln-unsupported: "mark the kernel KILN_HOST_ONLY"
  // kiln-internal: "marking the kernel KILN_HOST_ONLY runs it on the thread pool"
  auto kernel = kiln::makeKernel([&](int i) KILN_HOST_ONLY { lists[i].push_back(i); });
  kernel.execute(2);
  EXPECT_TRUE(kernel.getProfile().device == kiln::Device::threadPool());
  EXPECT_EQ(lists, (std::vector<Ints>{{0}, {1}}));
}

} // namespace
