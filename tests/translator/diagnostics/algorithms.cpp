// Several of Kiln's own kernels hold the function that is given to `reduce` or a scan. Each error
// is printed once, with the user's names, and its notes are in the user's code.
#include <kiln/kiln.hpp>

#include <array>
#include <functional>
#include <optional>
#include <vector>

// expected-note@*:* 3 {{capture std::span}}
float sumsThroughAPointer(const float* raw, const float* weights, const std::vector<int>& at) {
  return kiln::reduce(
      64, 0.0F,
      [=](float a, float b) { return a + weights[int(b)]; }, // expected-error {{'weights', whose index}}
      [&](int i) {                                          // expected-note 2 {{in this kernel}}
        return raw[at[i]];                                  // expected-error {{'raw', whose index}}
      });
}

struct Weighted { // expected-note {{in this kernel}}
  const int* weights;
  int operator()(int a, int b) const { return a + weights[b]; } // expected-error {{'weights', whose index}}
};

void scansWithAFunctor(std::vector<int>& values, Weighted op) { kiln::inclusiveScan(values, values, op); }

// expected-note@*:* {{reach the data through}}
struct Linked {
  std::optional<const int*> extra;
  int value;
  Linked operator+(const Linked& other) const {
    return {extra, value + **other.extra}; // expected-error {{'in[].extra' is a host pointer}}
  }
};

void scansWithoutOne(std::vector<Linked>& values) {
  kiln::inclusiveScan(values, values); // expected-note {{in this kernel}}
}

// expected-note@*:* {{store an index}}
const int* findsTheLeast(const std::vector<int>& values) {
  const auto less = [](const int* a, const int* b) { return *a < *b ? a : b; };
  return kiln::reduce(64, values.data(), less, [&](int i) { // expected-error {{in its result, which outlives}} expected-note {{in this kernel}}
    return &values[i];
  });
}

// expected-note@*:* {{keep large arrays in a container}}
int needsRoom(const std::vector<int>& values) {
  return kiln::reduce(64, 0, std::plus<>(), [&](int i) { // expected-error {{[kiln-private-memory]}} expected-note {{in this kernel}}
    std::array<int, 100'000> scratch{};
    scratch[values[i]] = 1;
    return scratch[i];
  });
}
