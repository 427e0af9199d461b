// Past a stated limit comes a refusal, not a hang.
#include <kiln/kiln.hpp>

#include <array>
#include <vector>

template <int Depth>
unsigned doubling(unsigned value) {
  if constexpr (Depth == 0) return value * value + 1;
  else return doubling<Depth - 1>(doubling<Depth - 1>(value));
}

template <int Depth>
unsigned chain(unsigned value) {
  if constexpr (Depth == 0) return value;
  else return chain<Depth - 1>(value); // expected-error {{[kiln-too-deep]}}
}

void passesLimits(std::vector<unsigned>& out) {
  kiln::parallelFor(4, [&](int i) { out[i] = doubling<40>(i); }); // expected-error {{[kiln-too-large]}}
  kiln::parallelFor(4, [&](int i) { out[i] = chain<1040>(i); });
  kiln::parallelFor(4, [&](int i) { // expected-error {{[kiln-private-memory]}}
    std::array<unsigned, 100'000> scratch{};
    scratch[out[i]] = 1;
    out[i] = scratch[i];
  });
}

void staysBelowThem(std::vector<unsigned>& out) {
  kiln::parallelFor(4, [&](int i) { out[i] = doubling<10>(i) + chain<300>(i); });
}
