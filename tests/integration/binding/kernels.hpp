// Kernels that an executable, a static library and a shared library all see.
#pragma once

#include <kiln/kiln.hpp>

#include <vector>

using Values = std::vector<int>;

/// `f(0)`, `f(1)` and `f(2)`, from a kernel.
template <class F>
Values tabulate(F f) {
  Values values(3);
  kiln::parallelFor(3, [&](int i) { values[i] = f(i); });
  return values;
}

inline Values countFrom(int start) {
  Values values(3);
  kiln::parallelFor(3, [&](int i) { values[i] = start + i; });
  return values;
}

template <class T>
Values timesIndex(T factor) {
  return tabulate([=](int i) { return static_cast<int>(factor * i); });
}

/// The captures differ in size and go unused in one branch, which compilers lay out differently.
inline auto line(char slope, long intercept) {
  const int unit = 1;
  return [=](int i) { return static_cast<int>(intercept) + slope * i * (i > 5 ? 0 : unit); };
}

/// `run()` is in the static library.
struct Squares : kiln::Kernel {
  void run() override;
  Values values = Values(3);
  int offset = 0;
};

/// `run()` is in the shared library.
struct Cubes : kiln::Kernel {
  void run() override;
  int offset = 0;
  Values values = Values(3);
};

/// What one unit gets from the kernels above, and from its own functor named `Private`.
struct Answers {
  Values inlineFunction, intTemplate, floatTemplate, returnedLambda, privateFunctor;
};

Answers fromStaticLibrary();
Answers fromSharedLibrary();
