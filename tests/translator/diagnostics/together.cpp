// One error hides no other, and brings none of its own making.
#include <kiln/kiln.hpp>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iomanip>
#include <iostream>
#include <memory>
#include <mutex>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

thread_local int perThread = 0;
extern thread_local int perThreadElsewhere;
int definedElsewhere(int value);
float* findElsewhere();
extern std::vector<int> at;

void hasOneOfEach(std::vector<float>& out, float* raw, long double wide) {
  kiln::parallelFor(4, [&](int i) {
    int* made = new int[i + 1];                  // expected-error {{[kiln-allocation]}}
    made[i] = i;
    std::printf("%f", made[0]);                  // expected-error {{[kiln-print-format]}}
    out[i] = raw[at[i]];                             // expected-error {{'raw', whose}}
    out[i] += static_cast<float>(perThread);     // expected-error {{'perThread', of which each thread has one [kiln-mutable-global]}}
    out[i] += static_cast<float>(wide * out[0]); // expected-error {{[kiln-long-double]}}
  });
}

void hasSeveralOnALine(std::vector<float>& out, const float* left, const float* right, const long double* wides) {
  kiln::parallelFor(4, [&](int i) {
    out[i] = left[at[i]] + right[at[i]] + left[0];        // expected-error {{'left', whose}} expected-error {{'right', whose}}
    out[i] += (i > 1 ? left : right)[at[i]];          // expected-error {{'left', whose}} expected-error {{'right', whose}}
    std::printf("%d %f", left[at[i]], i);             // expected-error {{argument 2}} expected-error {{argument 3}} expected-error {{'left', whose}}
    std::printf(i > 1 ? "%f" : "%g", right[at[i]]);   // expected-error {{chosen at run time}} expected-error {{'right', whose}}
    out[i] += static_cast<float>(wides[at[i]]);       // expected-error {{[kiln-long-double]}} expected-error {{'wides', whose}}
    // NOLINTNEXTLINE(performance-avoid-endl): it calls much more of the library
    std::cout << std::setw(3) << left[at[i]] << std::endl; // expected-error {{[kiln-input-output]}} expected-error {{'left', whose}}
    out.push_back(right[i]);                          // expected-error {{[kiln-allocation]}}
  });
}

[[noreturn]] void reject(const std::string& reason) { throw std::invalid_argument(reason); }

void catchesAndMore(std::vector<int>& out, const int* raw) {
  kiln::parallelFor(4, [&](int i) {
    try {
      if (i > 2) throw std::runtime_error("item " + std::to_string(i)); // expected-error {{[kiln-catch]}}
      if (i > 1) reject(std::to_string(i));                             // expected-error {{[kiln-catch]}}
      out[i] = raw[at[i]];                                                  // expected-error {{[kiln-host-pointer]}}
    } catch (const std::exception&) {
      out[i] = 0;
    }
    out[i] += definedElsewhere(i); // expected-error {{[kiln-no-body]}}
  });
}

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual int sides() const = 0;
};
Shape& shapeElsewhere();

struct Node {
  float* values;
};

void usesWhatWasRefused(std::vector<float>& out, std::vector<float*>& pointers, const Node& node, const Shape* shape) {
  kiln::parallelFor(4, [&](int i) {
    const auto address = reinterpret_cast<std::uintptr_t>(std::malloc(64)); // expected-error {{[kiln-allocation]}}
    out[i] = reinterpret_cast<float*>((address + 15) & ~15UL)[i];           // NOLINT(performance-no-int-to-ptr)
    pointers[i] = findElsewhere();                                          // expected-error {{[kiln-no-body]}}
    out[i] += static_cast<float>(shapeElsewhere().sides());                 // expected-error {{[kiln-no-body]}}
    const float* values = (&node)[i].values;                                // expected-error {{the address of 'node'}}
    out[i] += values[i];
    out[i] += static_cast<float>(shape->sides());                           // expected-error {{[kiln-host-call]}}
    out[i] += static_cast<float>(perThreadElsewhere);                       // expected-error {{[kiln-mutable-global]}}
  });
}

void makesLibraryObjects(std::vector<int>& out, std::mutex& mutex) {
  kiln::parallelFor(4, [&](int i) {
    const std::vector<int> scratch(i + 1);        // expected-error {{[kiln-allocation]}}
    const auto shared = std::make_shared<int>(i); // expected-error {{[kiln-allocation]}}
    const std::string text = std::to_string(i);   // expected-error {{[kiln-allocation]}}
    const std::lock_guard lock(mutex);            // expected-error {{[kiln-no-body]}}
    std::ostringstream stream;                    // expected-error {{[kiln-input-output]}}
    static const std::vector<int> taps(3, out[0]); // expected-error {{[kiln-run-time-static]}}
    out[i] = scratch[i] + *shared + text[0] + taps[i];
    kiln::parallelFor(4, [&](int j) { out[j] = 1; }); // expected-error {{[kiln-no-body]}}
  });
}

struct Chain {
  const Chain* next = this;
  virtual ~Chain() = default;
  [[nodiscard]] virtual int length(int n) const { return n < 1 ? 0 : next->length(n - 1) + 1; } // expected-error {{[kiln-recursion]}}
};

void jumps(std::vector<int>& out, const int& first, const Shape& shape) {
  struct Square : Shape {
    [[nodiscard]] int sides() const override { return 4; }
  };
  kiln::parallelFor(4, [&](int i) {
    const Square square;
    out[i] = (i > 1 ? shape : square).sides(); // expected-error {{[kiln-host-call]}}
    out[i] += Chain().length(i);
    static const std::array<void*, 2> labels{&&first, &&second};
    goto* labels[i % 2]; // expected-error {{a computed goto}}
  first:
    out[i] += (&first)[i]; // expected-error {{[kiln-host-pointer]}}
  second:
    ++out[i];
  });
}

int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); } // expected-error {{[kiln-recursion]}}
constexpr std::array<int, 4> defaults{1, 2, 3, 4};

void hasOneForEachPass(std::vector<int>& out, const std::function<int(int)>& function, std::span<const int> view,
                       const std::vector<kiln::Buffer<int>>& first, const std::vector<kiln::Buffer<int>>& second,
                       std::vector<bool>& flags, std::vector<__int128>& wides) {
  kiln::parallelFor(4, [&](int i) { // expected-error {{[kiln-private-memory]}}
    std::array<int, 100'000> scratch{};
    scratch[out[i]] = factorial(i);
    out[i] = function(scratch[i]);                            // expected-error {{[kiln-host-call]}}
    out[i] += first[i][0] + second[i][0];                     // expected-error 2 {{[kiln-nested-device-array]}}
    out[i] += static_cast<int>(&view[i] - defaults.data());   // expected-error {{the constant 'defaults'}}
    flags[i] = true;                                          // expected-error {{[kiln-container-change]}}
    asm("nop");                                               // expected-error {{[kiln-inline-assembly]}}
    __atomic_fetch_add(&wides[at[i]], 1, __ATOMIC_RELAXED);       // expected-error {{more than 64 bits}}
    auto* row = static_cast<int*>(__builtin_alloca(i * 4UL)); // expected-error {{[kiln-variable-stack]}}
    row[out[0]] = 1;
    out[i] += row[out[1]];
  });
}
