// Loops that rely on one thread running each chunk of their schedule in order.
#include "show.hpp"

#include <omp.h>

#include <bitset>

namespace {

constexpr int n = 6000;

void addTo(int& sum, int value) { sum += value; }

void sharedElements(const Ints& a, bool isWide) {
  Ints sums(n / 16);
  // offloaded
#pragma omp parallel for schedule(dynamic, isWide ? 32 : 16)
  for (int i = 0; i < n; ++i) addTo(sums[i / 16], a[i]);
  std::bitset<n> bits;
  // offloaded
#pragma omp parallel for schedule(monotonic : static, 128)
  for (int i = 0; i < n - 7; ++i) bits[i] = a[i] % 3 == 0;
  Ints layers(12);
  // offloaded in 1D
#pragma omp parallel for collapse(3) schedule(static, 9 * 50)
  for (int z = 2; z < 12; ++z)
    for (int y = 1; y < 10; ++y)
      for (int x = 50; x > 0; --x) layers[z] = (layers[z] * 3 + a[y * x]) % 1001;
  show("shared", sums, double(bits.count()), layers);
}

void carriedValues(Ints a) {
  long sum = 5;
  int top = 0, last = 0;
#pragma omp parallel
  {
    const int chunk = 100;
    // offloaded
#pragma omp for schedule(static, chunk) reduction(+ : sum) reduction(max : top) lastprivate(last)
    for (int i = 0; i < n - 30; ++i) {
      const int before = i - 1;
      if (i % chunk != 0) a[i] += a[before];
      sum += a[i], top = a[i] > top ? a[i] : top, last = a[i];
    }
  }
  // offloaded in 1D
#pragma omp parallel for schedule(static, 4)
  for (int y = 0; y < 60; ++y)
    for (int x = 0; x < 100; ++x) a[y / 4 * 100 + x] += y;
  show("carried", a, double(sum), top, last);
}

void aBoundThatOneChunkChanges(int rows) {
  Ints cells(800, 100);
  // offloaded in 1D
#pragma omp parallel for schedule(static, 8)
  for (int y = 0; y < rows; ++y)
    for (int x = 0; x < cells[0]; ++x) cells[y * 100 + x] = 40;
  show("changing bound", cells);
}

void chunksInTurn(const Ints& a) {
  const int threads = omp_get_max_threads();
  Ints hashes(threads);
  // offloaded
#pragma omp parallel for schedule(static, 1)
  for (int i = 0; i < n; ++i) hashes[i % threads] = (hashes[i % threads] * 31 + a[i]) % 10'007;
  show("in turn", hashes);
}

void independent(Ints a) {
  // offloaded in 2D
#pragma omp parallel for collapse(2) schedule(dynamic, 7)
  for (int y = 0; y < 60; ++y)
    for (int x = 0; x < 100; ++x) a[y * 100 + x] += x - y;
  show("independent", a);
}

} // namespace

int main() {
  sharedElements(ramp(n), true);
  carriedValues(ramp(n));
  aBoundThatOneChunkChanges(8);
  chunksInTurn(ramp(n));
  independent(ramp(n));
}
