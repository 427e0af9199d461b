// Prints what each kernel gives. KILN_DEVICE names a device, so none can fall back to another.
#include "kernels.hpp"

#include <cstdio>

namespace {

struct Private {
  std::span<int> out;
  long step = 3;
  void operator()(int i) const { out[i] = 300 - int(step) * i; }
};

void print(const char* name, const Values& values) {
  std::printf("%s: %d %d %d\n", name, values[0], values[1], values[2]);
}

void print(const char* unit, const Answers& answers) {
  std::printf("%s\n", unit);
  print("  inline function", answers.inlineFunction);
  print("  template of int", answers.intTemplate);
  print("  template of float", answers.floatTemplate);
  print("  returned lambda", answers.returnedLambda);
  print("  private functor", answers.privateFunctor);
}

} // namespace

int main() {
  print("static library", fromStaticLibrary());
  print("shared library", fromSharedLibrary());
  Values own(3);
  kiln::parallelFor(3, Private{.out = own});
  print("executable", {countFrom(30), timesIndex(4), timesIndex(4.5f), tabulate(line(4, 30)), own});

  Squares squares;
  squares.offset = 50;
  squares.execute(3);
  print("class of the static library", squares.values);
  Cubes cubes;
  cubes.offset = 60;
  cubes.execute(3);
  print("class of the shared library", cubes.values);
}
