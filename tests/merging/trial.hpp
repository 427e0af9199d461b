// What a case is written against: seeded inputs, and a launch whose results are kept.
#pragma once

#include <kiln/kiln.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

/// What a program may be specialised on.
struct Scale {
  int grain;            ///< Sizes in x, and `Trial::multiple`, are multiples of it.
  bool isTiny = false;  ///< The range is smaller than most blocks.
  bool isLarge = false; ///< It has up to 2¹⁵ items, which is enough to time.
};

struct Outcome {
  /// The bytes of each array that the kernel may write.
  std::vector<std::string> arrays;
  /// The message of its `KernelError`, if any.
  std::string failure;
  kiln::Profile profile;
  /// How many ids the kernel takes.
  int dims = 1;
  /// Zeros if the range names none.
  std::array<int, 3> group{};
};

/// One run of a case. The same seed and scale give the same inputs on any device.
class Trial {
public:
  Trial(kiln::Device device, std::uint64_t seed, Scale scale);

  /// Both ends are included, here and below.
  int number(int least, int most);
  int multiple(int least, int most);
  /// A size for one dimension, for two, and for three.
  int length();
  std::pair<int, int> area();
  std::array<int, 3> volume();

  /// Real values are multiples of 1/8.
  template <class T = int>
  std::vector<T> values(int count, int least = -100, int most = 100) {
    constexpr int parts = std::is_floating_point_v<T> ? 8 : 1;
    std::vector<T> made(count);
    for (T& value : made) value = T(T(number(least * parts, most * parts)) / parts);
    return made;
  }

  /// Launches `function`, which must use its last id, and keeps what is then in `written`.
  template <class F, class... Arrays>
  void run(const kiln::Range& range, F function, const Arrays&... written) {
    auto kernel = kiln::makeKernel(std::move(function));
    execute(kernel, range);
    outcome.dims = std::is_invocable_v<F, int, int, int> ? 3
                   : std::is_invocable_v<F, int, int>    ? 2
                                                         : 1;
    (keep(written), ...);
  }

  template <class Array>
  void keep(const Array& array) {
    outcome.arrays.emplace_back(reinterpret_cast<const char*>(array.data()),
                                array.size() * sizeof(*array.data()));
  }

  /// What a case may say of itself before it runs.
  int passes = 1;
  bool canMerge = true;
  bool canUseLanes = true;
  /// These two are for the suites that are run staged, and across groups.
  bool canStage = true;
  bool canMergeAcross = true;
  /// Whether the host rounds as the device does.
  bool isExact = true;
  /// If not empty, the launch must fail with this in its message.
  std::string expectedFailure;

  Outcome outcome;

private:
  void execute(kiln::Kernel& kernel, const kiln::Range& range);

  kiln::Device device_;
  std::uint64_t state_;
  Scale scale_;
};

struct Case {
  std::string suite;
  std::string name;
  void (*body)(Trial&);
};

std::vector<Case>& allCases();

#define MERGING_CASE(Suite, Name)                                                                  \
  void Suite##Name(Trial&);                                                                        \
  const bool has##Suite##Name = (allCases().push_back({#Suite, #Name, Suite##Name}), true);        \
  void Suite##Name(Trial& trial)
