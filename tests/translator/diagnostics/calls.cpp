// Calls that no device can make. Each error is on the line that causes it.
#include <kiln/kiln.hpp>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

void allocates(std::vector<int>& out) {
  kiln::parallelFor(4, [&](int i) {
    const int* value = new int(i); // expected-error {{[kiln-allocation]}}
    out[i] = *value;
  });
  kiln::parallelFor(4, [&](int i) {
    out.push_back(i); // expected-error {{[kiln-allocation]}}
  });
}

void prints() {
  kiln::parallelFor(4, [](int i) {
    std::cout << i;  // expected-error {{[kiln-input-output]}}
    std::perror("hi"); // expected-error {{through 'perror' [kiln-input-output]}}
  });
  kiln::parallelFor(4, [](int i) {
    std::printf(i > 1 ? "a" : "b"); // expected-error {{chosen at run time [kiln-print-format]}}
  });
  kiln::parallelFor(4, [](int i) {
    std::printf("%f", i); // expected-error {{wrong type for argument 2 [kiln-print-format]}}
  });
}

int factorial(int n) {
  return n < 2 ? 1 : n * factorial(n - 1); // expected-error {{factorial' recursively [kiln-recursion]}}
}

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual int sides() const = 0;
};

void callsTheHost(std::vector<int>& out, const std::function<int(int)>& function, int (*pointer)(int), const Shape& shape) {
  kiln::parallelFor(4, [&](int i) { out[i] = factorial(i); });
  kiln::parallelFor(4, [&](int i) {
    out[i] = function(i);    // expected-error {{through 'function' is known only to the host [kiln-host-call]}}
    out[i] += pointer(i);    // expected-error {{through 'pointer' is known only to the host [kiln-host-call]}}
    out[i] += shape.sides(); // expected-error {{through 'shape' is known only to the host [kiln-host-call]}}
  });
}

struct Square : Shape {
  [[nodiscard]] int sides() const override { return 4; }
};

} // namespace

int definedElsewhere(int value);

struct Library : kiln::Kernel {
  void run() override;
};
struct Derived : Library {}; // expected-error {{'Library::run' has no body in this translation unit [kiln-no-body]}}

void lacksFeatures(std::vector<int>& out, long double wide) {
  kiln::parallelFor(4, [&](int i) {
    out[i] = definedElsewhere(i);              // expected-error {{'definedElsewhere' has no body}}
    out[i] += std::rand();                     // expected-error {{'rand' has no body}}
    out[i] += static_cast<int>(wide * out[0]); // expected-error {{[kiln-long-double]}}
    asm("nop");                                // expected-error {{[kiln-inline-assembly]}}
  });
  kiln::parallelFor(4, [&](int i) {
    auto* scratch = static_cast<int*>(__builtin_alloca(i * sizeof(int))); // expected-error {{[kiln-variable-stack]}}
    scratch[out[0]] = 1;
    out[i] = scratch[out[1]];
  });
  kiln::parallelFor(4, [&](int i) {
    const Square square;
    const Shape& shape = square;
    out[i] = dynamic_cast<const Square*>(&shape) != nullptr ? 1 : 0; // expected-error {{[kiln-run-time-type]}}
  });
  kiln::parallelFor(4, [&](int i) {
    out[i] = static_cast<int>(__builtin_readcyclecounter()); // expected-error {{[kiln-unsupported]}}
  });
}

void catches(std::vector<int>& out) {
  kiln::parallelFor(4, [&](int i) {
    try {
      out.at(i) = 1; // expected-error {{[kiln-catch]}}
    } catch (const std::out_of_range&) {
      out[0] = 2;
    }
  });
  kiln::parallelFor(4, [&](int i) {
    try {
      if (i > 2) throw std::runtime_error("caught"); // expected-error {{[kiln-catch]}}
    } catch (...) {
      out[i] = 2;
    }
  });
}

void optsOut(std::vector<int>& out) {
  kiln::parallelFor(4, [&](int i) KILN_HOST_ONLY { out.push_back(factorial(i)); });
}

struct OptsOut : kiln::Kernel {
  KILN_HOST_ONLY void run() override { std::cout << getGlobalId(); }
};

int sumOfRanks() {
  return kiln::reduce(64, 0, [](int a, int b) { return a + b; }, [](int) {
    return kiln::getLocalId(); // expected-error {{groups inside reduce or a scan}}
  });
}

void sharesAPointer(std::vector<int>& out) {
  kiln::parallelFor(4, [&](int i) {
    *kiln::groupBroadcast(&out[i], 0) = 1; // expected-error {{[kiln-stored-pointer]}}
  });
}
