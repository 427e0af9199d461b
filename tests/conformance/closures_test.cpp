// Lambdas and classes that g++ and Clang would lay out or name differently.
#include "on_device.hpp"

#include <array>
#include <concepts>

namespace {

CONFORMANCE_SUITE(Closures);

/// Gives templates outside a test the fixture's helpers.
struct Helpers : OnDevice {
  using OnDevice::agree;
  using OnDevice::execute;
  using OnDevice::launch;
};

/// A value that the compiler cannot fold.
int opaque(int value) {
  const volatile int kept = value;
  return kept;
}

template <int Scale, class T>
void scaled(T a, T b, T c) {
  const int seven = 7;
  Helpers::agree(4, [=](int i) {
    if constexpr (sizeof(T) == 8)
      return a * i + seven;
    else
      return c * Scale + b * i;
  });
  Helpers::agree(4, [=](auto i) { return c - b * i + seven * Scale; });
}

TEST_P(Closures, EachInstantiationHasItsOwnKernel) {
  scaled<2>(1, 20, 300);
  scaled<3>(1, 20, 300);
  scaled<2>(1.5, 20.0, 300.0);
}

TEST_P(Closures, ConstantsMayOrMayNotBeCaptured) {
  const int a = opaque(1), b = opaque(2);
  const int limit = 7;
  constexpr std::size_t size = 3;
  agree(4, [=](int i) { return ((i & 1) != 0 ? limit : a) + b; });
  agree(4, [&](int i) { return std::array<int, size>{a, b, limit}[i % size]; });
  [] { agree(4, [=](int i) { return i * limit; }); }();
}

TEST_P(Closures, TwoLambdasOnOneLineStayApart) {
  const int a = opaque(5);
  // clang-format off
  agree(4, [=](int i) { return a + i; }); agree(4, [=](int i) { return a - i; });
  // clang-format on
}

TEST_P(Closures, InitCapturesAndStructuredBindings) {
  int b = opaque(3);
  const auto [first, second] = std::pair(opaque(4), 0.5);
  agree(4, [table = std::vector<int>{5, 6, 7, 8}, &r = b](int i) { return table[i] * r; });
  agree(4, [=, twice = 2 * b](int i) { return first * i + second + twice + b; });
}

template <class F, class G>
struct Compose {
  F f;
  G g;
  int operator()(int i) const { return f(g(i)); }
};

template <class F>
struct WithTail : F {
  char tail;
  int operator()(int i) const { return F::operator()(i) + tail; }
};

TEST_P(Closures, LambdasInsideFunctors) {
  int a = opaque(1), b = opaque(2);
  const auto add = [=](int i) { return i + b; };
  const auto times = [&](int i) { return i * (a + 2); };
  agree(4, Compose<decltype(add), decltype(times)>{add, times});
  agree(4, Compose<decltype(times), decltype(add)>{times, add});

  auto padded = [wide = 5L, narrow = 'a'](int i) { return static_cast<int>(wide * i + narrow); };
  agree(4, WithTail<decltype(padded)>{padded, 9});
}

TEST_P(Closures, ByValueIsOldAndByReferenceIsNew) {
  int a = opaque(1), b = opaque(2);
  std::vector<int> out(4);
  auto kernel = kiln::makeKernel([&out, a, &b](int i) { out[i] = a * 100 + b; });
  a = 8, b = 9;
  execute(kernel, 4);
  EXPECT_EQ(out, std::vector(4, 101 + a));
}

struct Copied {
  explicit Copied(int& copies) : copies(copies) {}
  Copied(const Copied& other) : copies(other.copies) { ++copies; }
  Copied& operator=(const Copied&) = delete;
  int& copies;
};

template <class F, int Times>
struct Repeat {
  const F& function;
  int operator()(int i) const { return Times * function(i); }
};

TEST_P(Closures, NamingALambdaDoesNotCopyIt) {
  int copies = 0;
  const Copied counted(copies);
  const auto function = [counted](int i) { return i + counted.copies; };
  EXPECT_EQ(copies, 1);
  agree(2, Repeat<decltype(function), 2>{function});
  agree(2, Repeat<decltype(function), 3>{function});
  EXPECT_EQ(copies, 1);
}

TEST_P(Closures, LambdasInALibrarysTemplateOfValues) {
  const int a = opaque(3);
  const long b = opaque(4);
  const auto function = [=](int i) { return a * i + b; };
  const std::array functions{function, function};
  const auto apply = [](const auto& all) { agree(2, [&](int i) { return all[i](i); }); };
  apply(functions);
}

template <class... Numbers>
void sumPack(Numbers... numbers) {
  Helpers::agree(4, [=](int i) { return (i + ... + numbers); });
}

template <std::integral T, template <class...> class List, class, int>
  requires(sizeof(T) > 1)
void constrained(T factor) {
  const List<T> list{1, 2, 3, 4};
  Helpers::agree(4, [&](int i) { return list[i] * factor; });
}

template <class T>
struct Outer {
  template <int Shift>
  void run(T value);
};

template <class Renamed>
template <int Amount>
void Outer<Renamed>::run(Renamed value) {
  Helpers::agree(4, [=](int i) { return value + static_cast<Renamed>(i << Amount); });
}

TEST_P(Closures, EveryKindOfTemplateParameterTellsKernelsApart) {
  sumPack(1, 2.5);
  sumPack(2.5, 1, 'a');
  constrained<int, std::vector, void, 1>(3);
  constrained<int, std::vector, char, 1>(4);
  constrained<long, std::vector, char, 2>(5);
  Outer<int>().run<1>(3);
  Outer<int>().run<2>(3);
  Outer<float>().run<2>(0.5F);
  const auto generic = [](auto step, auto) { agree(4, [=](int i) { return i * step; }); };
  generic(2, 'a'), generic(2, 1L), generic(2.5, 'a');
}

#define FILL_TWICE(out, value)                                                                     \
  launch((out).size(), [&](int i) { (out)[i] = (value); });                                        \
  launch((out).size(), [&](int i) { (out)[i] += (value); })
#define NAMED(expression) std::pair(#expression, expression)

TEST_P(Closures, LambdasInMacros) {
  std::vector<int> out(4);
  const int value = opaque(21);
  const int before = __COUNTER__;
  FILL_TWICE(out, value + 0 * __COUNTER__);
  EXPECT_EQ(out, std::vector(4, 42));
  EXPECT_EQ(__COUNTER__, before + 2);

  EXPECT_NO_THROW(launch(4, [&](int i) { out[i] = __LINE__; }));
  EXPECT_GE(out[0], __LINE__ - 2);

  const auto [text, function] = NAMED([=](int i) { return i + value; });
  EXPECT_STREQ(text, "[=](int i) { return i + value; }");
  agree(4, function);
}

class Simulation {
public:
  void step() {
    Helpers::launch(position_.size(), [this](std::size_t i) { position_[i] += speed(); });
  }
  void stepByDefault() {
    Helpers::launch(position_.size(), [&](std::size_t i) { position_[i] += speed(); });
  }
  void checkCopy() const {
    Helpers::agree(9, [*this](int i) { return position_[i] * speed_; });
  }
  [[nodiscard]] float first() const { return position_[0]; }

private:
  [[nodiscard]] float speed() const { return speed_; }
  std::string name_ = "unused";
  std::vector<float> position_ = std::vector<float>(9, 1.F);
  float speed_ = 0.25F;
};

TEST_P(Closures, ThisIsCaptured) {
  Simulation simulation;
  simulation.step(), simulation.stepByDefault(), simulation.checkCopy();
  EXPECT_EQ(simulation.first(), 1.5F);
}

struct Fill : kiln::Kernel {
  std::vector<int> out = std::vector<int>(4);
  [[nodiscard]] virtual int value() const { return 1; }
  void run() override { out[getGlobalId()] = value(); }
};

struct FillTwo : Fill {
  [[nodiscard]] int value() const override { return 2; }
};

struct Amount {
  virtual ~Amount() = default;
  [[nodiscard]] virtual int amount() const = 0;
  int extra = 30;
};

struct FillAmount : Amount, virtual Fill {
  [[nodiscard]] int amount() const override { return extra + 3; }
  [[nodiscard]] int value() const override { return static_cast<const Amount&>(*this).amount(); }
};

template <int Value>
struct FillWith : Fill {
  [[nodiscard]] int value() const override { return Value; }
};

TEST_P(Closures, InheritedRunCallsEachClassesOverride) {
  Fill one;
  FillTwo two;
  FillAmount amount;
  FillWith<5> five;
  FillWith<6> six;
  for (const auto& [kernel, expected] :
       {std::pair<Fill*, int>(&one, 1), {&two, 2}, {&amount, 33}, {&five, 5}, {&six, 6}}) {
    execute(*kernel, 4);
    EXPECT_EQ(kernel->out, std::vector(4, expected));
  }
}

template <class Derived>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): as users write it
struct Recurring : kiln::Kernel {
  std::vector<int> out = std::vector<int>(4);
  void run() override { out[getGlobalId()] = static_cast<Derived*>(this)->step; }
  void addStep() {
    Helpers::launch(4, [this](int i) { out[i] += static_cast<Derived*>(this)->step; });
  }
};

struct Stepper : Recurring<Stepper> {
  int step = 21;
};

TEST_P(Closures, RecurringBaseReachesItsDerivedClass) {
  Stepper stepper;
  execute(stepper, 4);
  stepper.addStep();
  EXPECT_EQ(stepper.out, std::vector(4, 42));
}

TEST_P(Closures, UnnamedAndLocalClasses) {
  std::vector<int> out(4);
  struct : kiln::Kernel {
    std::span<int> to;
    void run() override { to[getGlobalId()] = 42; }
  } unnamed;
  unnamed.to = out;
  execute(unnamed, 4);
  EXPECT_EQ(out, std::vector(4, 42));

  struct {
    std::span<int> to;
    void operator()(int i) const { to[i] = 43; }
  } functor{out};
  launch(4, functor);
  EXPECT_EQ(out, std::vector(4, 43));

  struct Local {
    int step;
    int operator()(int i) const { return i * step; }
  };
  agree(4, Local{3});
}

// g++ puts a derived class's members in the tail padding of these bases, and Clang does not.
struct Defaulted {
  long wide = 1;
  char narrow;
  Defaulted() = default;
};
struct Constructed {
  long wide;
  char narrow;
  Constructed() = default;
};
struct Empty {};
struct Overlapping {
  long wide;
  char narrow;
  [[no_unique_address]] Empty empty;
};
struct Holder {
  Constructed inner;
  char narrow;
};
struct Plain {
  long wide;
  char narrow;
};

template <class Base>
void checkTail() {
  struct Derived : Base {
    char tail;
  };
  std::vector<Derived> items(4);
  for (std::size_t i = 0; i < items.size(); ++i)
    items[i].narrow = 1, items[i].tail = static_cast<char>(10 + i);
  Helpers::agree(4, [&](int i) { return items[i].narrow * 100 + items[i].tail; });
}

TEST_P(Closures, MembersInTailPaddingAreWhereTheHostPutsThem) {
  checkTail<Defaulted>();
  checkTail<Constructed>();
  checkTail<Overlapping>();
  checkTail<Holder>();
  checkTail<Plain>();
}

} // namespace
