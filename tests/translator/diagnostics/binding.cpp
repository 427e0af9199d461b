// Kernels whose host objects could not be matched to them for certain.
#include <kiln/kiln.hpp>

#include <vector>

template <class T>
struct Functor { // expected-error {{an unnamed enum, which is part of this kernel's type [kiln-unportable-name]}}
  void operator()(int /*unused*/) const {}
};

void hasUnportableNames() {
  enum { Unnamed } value = Unnamed;
  kiln::parallelFor(4, Functor<decltype(value)>());
}

template <int... Values>
void launchesEach(std::vector<int>& out) {
  (kiln::parallelFor(4, [&out](int i) { out[i] = Values; }), ...); // expected-error {{a lambda that is repeated}}
}

void plainFunction(int /*unused*/) {}

void launches(std::vector<int>& out) {
  launchesEach<1, 2>(out);
  kiln::parallelFor(4, &plainFunction); // expected-error {{[kiln-host-call]}}
}
