// Globals, static members and functions' statics, which a kernel shares with the host.
#include "on_device.hpp"

#include <array>
#include <atomic>
#include <memory>
#include <numeric>
#include <span>

// NOLINTBEGIN(*-avoid-c-arrays): as programs declare their globals
int externalCounter = 0;
extern int definedLater;

namespace statics {
template <int Number>
struct Fixed {};

int twin = 1;
namespace {
int twin = 2;
int readInnerTwin() { return twin; }
} // namespace
} // namespace statics

namespace {

CONFORMANCE_SUITE(Statics);

struct Parameters {
  const char* label = "a pointer that no kernel follows";
  float step = 0;
  std::vector<float> weights;
} parameters;
std::vector<int> field;
int grid[300];
std::atomic<long> hits;

TEST_P(Statics, GlobalsAreReadAndWrittenInPlace) {
  externalCounter = 5, hits = 0, definedLater = 7;
  parameters.step = 2, parameters.weights = {1, 2, 3};
  field.assign(3, 0);
  launch(3, [](int i) {
    kiln::atomicAdd(externalCounter, 1);
    hits += definedLater;
    field[i] = static_cast<int>(parameters.step * parameters.weights[i]);
    grid[100 * i] = i + 1;
  });
  EXPECT_EQ(externalCounter, 8);
  EXPECT_EQ(hits, 21);
  EXPECT_EQ(field, (std::vector{2, 4, 6}));
  EXPECT_EQ(std::accumulate(std::begin(grid), std::end(grid), 0), 6);
}

TEST_P(Statics, EachLaunchSeesTheLatestValue) {
  std::vector<float> out(1);
  auto kernel = kiln::makeKernel([&] { out[0] = parameters.step + parameters.weights.back(); });
  for (const float step : {1.F, 2.F}) {
    parameters.step = step;
    parameters.weights.assign(100 * static_cast<int>(step), 10 * step);
    execute(kernel, 1);
    EXPECT_EQ(out[0], 11 * step);
  }
}

TEST_P(Statics, ALocalReferenceOrViewMayAliasAGlobal) {
  int& counter = externalCounter;
  counter = 0;
  const std::span<int> view(grid, 2);
  launch(1, [&] {
    counter += 1;
    view[1] = 40;
    externalCounter += grid[1];
  });
  launch(4, [&same = externalCounter] { kiln::atomicAdd(same, 100); });
  EXPECT_EQ(externalCounter, 441);
}

struct Settings {
  static inline int gain = 1;
};

template <class T, int Number>
class Tuned {
public:
  static T get() { return value_ + shared<T>; }
  static void set(T value) { value_ = value, shared<T> = 100; }

private:
  static inline T value_ = Number;
  template <class U>
  static inline U shared = 0;
};

class Outer {
  struct Hidden {
    static inline short level = 0;
  };

public:
  static short& level() { return Hidden::level; }
};

TEST_P(Statics, StaticMembersHaveTheHostsValues) {
  Settings settings;
  settings.gain = 5; // NOLINT(readability-static-accessed-through-instance)
  Tuned<long, -1>::set(20), Tuned<long, 2>::set(30), Outer::level() = 4;
  agree(2, [](int i) {
    return i + Settings::gain + Tuned<long, -1>::get() * Tuned<long, 2>::get() + Outer::level();
  });
}

TEST_P(Statics, NamesakesStayApart) {
  agree(1, [](int) { return 10 * statics::readInnerTwin() + ::statics::twin; });
}

int& chosenAtRunTime() {
  static const auto target = std::make_unique<int>(3);
  return *target;
}
int& boundAtRunTime = chosenAtRunTime();

TEST_P(Statics, AGlobalReferenceLeadsToItsReferent) {
  chosenAtRunTime() = 3;
  launch(4, [] { kiln::atomicAdd(boundAtRunTime, 1); });
  EXPECT_EQ(chosenAtRunTime(), 7);
}

int& calls() {
  static int count = 0;
  return count;
}

template <class T>
T& slot(int index) {
  static T values[2] = {1, 2};
  return values[index];
}

int writtenThroughConst(int value = 0) {
  static int kept = 1;
  const int& view = kept;
  if (value != 0) const_cast<int&>(view) = value;
  return view;
}

TEST_P(Statics, AFunctionsStaticIsTheHosts) {
  calls() = 10, slot<int>(1) = 20, slot<double>(0) = 0.5;
  writtenThroughConst(9);
  launch(5, [] { kiln::atomicAdd(calls(), 1); });
  EXPECT_EQ(calls(), 15);
  agree(2, [](int i) { return slot<int>(i) + slot<double>(i) + writtenThroughConst(); });

  static std::vector<int> taps;
  taps = {4, 5, 6};
  static const int first = taps[0];
  taps[0] = 0;
  agree(3, [](int i) { return taps[i] + first; });
}

template <class F>
int countedCall(F function) {
  static int count = 0;
  return function(kiln::atomicAdd(count, 1) * 0) + 1;
}

TEST_P(Statics, AStaticOfATemplateOnALambdaIsTheHosts) {
  const auto same = [](int value) { return value; };
  agree(3, [&](int) { return countedCall(same); });
}

template <class T, class = void>
int& tagged() {
  static int value = 0;
  return value;
}

template <template <int> class Family>
int& ofFamily() {
  static int value = 0;
  return value;
}

template <const int& Setting>
int& ofSetting() {
  static int value = 0;
  return value;
}

template <class Signature, auto... Values>
struct Slot {
  static inline int value = 0;
};

int halved(int value) { return value / 2; }

TEST_P(Statics, EveryKindOfTemplateArgumentLeadsToItsOwnStatic) {
  using Callback = Slot<int(int) noexcept, halved, &grid, grid>;
  tagged<int, char>() = 1, tagged<int, long>() = 2, ofFamily<statics::Fixed>() = 3;
  ofSetting<externalCounter>() = 4, Callback::value = 5, Slot<int, 1.5, 0.1F>::value = 6;
  std::vector<int> seen(1);
  launch(1, [&] {
    for (const int digit :
         {tagged<int, char>(), tagged<int, long>(), ofFamily<statics::Fixed>(),
          ofSetting<externalCounter>(), Callback::value, Slot<int, 1.5, 0.1F>::value})
      seen[0] = 10 * seen[0] + digit;
  });
  EXPECT_EQ(seen[0], 123456);
}

struct Entry {
  const char* label;
  int weight;
};
Entry entries[1][2] = {{{"one", 1}, {"two", 2}}};

struct Ring {
  int data[2] = {1, 2};
  int* head = data;
} ring;

TEST_P(Statics, AWriteThatDoesNotNameTheVariableIsSeen) {
  for (auto* row : entries) row[1].weight += 5;
  *ring.head += 5;
  agree(2, [](int i) { return 100 * entries[0][i].weight + ring.data[i]; });
}

int twice(int value) { return 2 * value; }
int negated(int value) { return -value; }
const char* names[] = {"one", "three"};
int (*operations[])(int) = {twice, negated};
float firstRow[] = {1, 2}, secondRow[] = {3, 4};
const float* const rows[] = {firstRow, secondRow};

TEST_P(Statics, TablesOfPointersNeedNoConst) {
  agree(2, [](int i) {
    int length = 0;
    for (const char* name : names) length += static_cast<int>(__builtin_strlen(name));
    return operations[i](length + names[i][1]) + static_cast<int>(std::size(names));
  });
  secondRow[1] += 1;
  agree(4, [](int i) { return rows[i / 2][i % 2]; });
}

const std::vector<int> sizes{3, 4};

double derived() {
  static double root = std::sqrt(4.0);
  static const int last = sizes.back();
  return root * last;
}

TEST_P(Statics, AConstantThatNeedsOnlyConstantsIsWorkedOutAgain) {
  agree(1, [](int) { return derived(); });
}

struct Limits {
  static const int most = 5; // It has no definition, so the host has no such object.
};

const double ratio = 1.5;

double doubledRatio() {
  static double doubled = ratio * 2; // Not a constant expression, though compilers may fold it.
  return doubled;
}

TEST_P(Statics, AConstantNeedsNoObjectOnTheHost) {
  agree(2, [](int i) { return i * Limits::most + doubledRatio(); });
}

struct Shape {
  [[nodiscard]] virtual int sides() const { return count; }
  int count = 0;
} shape;

TEST_P(Statics, AGlobalHasItsOwnVirtualFunctions) {
  shape.count = 6;
  agree(1, [](int) { return static_cast<const Shape&>(shape).sides(); });
}

auto makeLine(char slope, long intercept) {
  const int unit = 1;
  return [=](int i) { return unit * intercept + slope * i; };
}
const auto line = makeLine(3, 100);

TEST_P(Statics, AGlobalLambdaHasTheHostsLayout) {
  agree(3, [](int i) { return line(i); });
}

} // namespace

int definedLater = 0;
// NOLINTEND(*-avoid-c-arrays)
