#include "kernels.hpp"

namespace {
struct Private {
  std::span<int> out;
  long step = 2;
  void operator()(int i) const { out[i] = 200 + int(step) * i; }
};
} // namespace

void Cubes::run() {
  const int i = getGlobalId();
  values[i] = offset + i * i * i;
}

Answers fromSharedLibrary() {
  Values own(3);
  kiln::parallelFor(3, Private{.out = own});
  return {countFrom(20), timesIndex(3), timesIndex(3.5f), tabulate(line(3, 20)), own};
}
