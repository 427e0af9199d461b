#include "kernels.hpp"

namespace {
struct Private {
  int* unused = nullptr;
  std::span<int> out;
  void operator()(int i) const { out[i] = 100 + i; }
};
} // namespace

void Squares::run() { values[getGlobalId()] = offset + getGlobalId() * getGlobalId(); }

Answers fromStaticLibrary() {
  Values own(3);
  kiln::parallelFor(3, Private{.out = own});
  return {countFrom(10), timesIndex(2), timesIndex(2.5f), tabulate(line(2, 10)), own};
}
