// Loops that become kernels.
#include "scale.hpp"
#include "show.hpp"

#include <algorithm>
#include <utility>

// Kiln's own headers use these names.
#define range 3
#define job 4
#define PARALLEL_FOR(count) _Pragma("omp parallel for") for (int i = 0; i < (count); ++i)
#define WITH_SUM reduction(+ : sum)

namespace {

constexpr int n = 6000;

void addAll(Ints& values, auto... terms) {
  // offloaded
#pragma omp parallel for
  for (int i = 0; i < n; ++i) values[i] += (terms + ...);
}

void forms() {
  Ints a = ramp(n), b(n);
  int *pa = a.data(), *pb = b.data();
  // offloaded
#pragma omp parallel for simd schedule(dynamic, 64)
  for (int i = 0; i < n; ++i) pb[i] = range * pa[i] + job;
  // offloaded
#pragma omp target teams distribute parallel for map(to : pa[0 : n]) map(tofrom : pb[0 : n])
  for (long i = n - 1; i > 5; i -= 3) pb[i] -= pa[i - 1];
  // offloaded
#pragma omp parallel loop
  for (int* at = pa + 2; at < pa + n; at += 2) *at += 1;
  // offloaded
#pragma omp parallel for
  for (int& value : b) value ^= 5;
  if (a.empty())
    show("never");
  else
    // offloaded
    PARALLEL_FOR(n) a[i] += b[i];
  addAll(b, 1, 2);
  show("forms", a, b);

  std::vector<double> halves(n, 0.5);
  show("templates", Scaler<int>{3}.apply(a), Scaler<double>{1.5}.apply(halves), a);
}

void sharing() {
  Ints a = ramp(n), b(n);
  int scratch = -1, offset = 5, last = 0, i = -1, count = n, table[3] = {4, 5, 6};
  // offloaded
#pragma omp parallel for private(scratch) firstprivate(offset, table, a)                           \
    lastprivate(last, i) if (count > 100)
  for (i = 0; i < count; i += 7) {
    scratch = a[i] + offset + table[i % 3];
    last = scratch * scratch;
    if (i % 2 == 0) continue;
    b[i] = last;
  }
  show("sharing", b, scratch, last, i);
}

void reductions() {
  Ints a = ramp(n), tops(4);
  double sum = 0.5;
  int low = 1000, bins[11] = {7}, *top = tops.data();
  bool isAll = true;
  // offloaded
#pragma omp parallel for WITH_SUM reduction(+ : bins[ : 11]) reduction(min : low)                  \
    reduction(&& : isAll) reduction(max : top[ : 4])
  for (int i = 0; i < n; ++i) {
    sum += a[i], ++bins[a[i] / 10], low = std::min(low, a[i] + 3);
    isAll = isAll && a[i] != 100;
    if (a[i] + i > top[i % 4]) top[i % 4] = a[i] + i;
  }
  show("reductions", sum, low, isAll, bins[0], bins[10], tops);

  int odd = 0, used = 0;
  unsigned product = 1;
  Ints slots(n);
  // offloaded
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    int slot = 0;
#pragma omp atomic
    odd += a[i] % 2;
#pragma omp atomic update
    product = (2 * i + 1) * product;
#pragma omp atomic capture
    slot = used++;
    slots[slot] = i;
  }
  std::ranges::sort(slots);
  show("atomics", odd, used, product, slots);
}

void regions() {
  Ints a = ramp(n), b(n);
  int *from = a.data(), *to = b.data(), total = 0, steps = 0;
#pragma omp parallel firstprivate(from, to) reduction(+ : total)
  {
    const int last = n - 1;
    int mean = 0;
    for (int step = 0; step < 4; ++step) {
      // offloaded
#pragma omp for
      for (int i = 1; i < last; ++i) {
        mean = (from[i - 1] + from[i + 1]) / 2;
        to[i] = mean + step;
        total += mean;
      }
#pragma omp single
      ++steps;
      std::swap(from, to);
    }
  }
  Ints weights{1, 2, 3};
  int *original = weights.data(), k = 0;
#pragma omp parallel firstprivate(weights) private(k)
  {
#pragma omp barrier
#pragma omp single
    for (k = 0; k < 3; ++k) original[k] = 0;
    // offloaded
#pragma omp for
    for (k = 0; k < n; ++k) a[k] += weights[k % 3];
  }
  show("regions", a, b, total, steps, from == a.data());
}

/// `to` may be `from`, and then each element needs the one before it.
void shiftRows(int* to, const int* from, int width) {
  // offloaded
#pragma omp parallel for
  for (int y = 0; y < 60; ++y)
    for (int x = 1; x < 100; ++x) to[y * width + x] = from[y * width + x - 1] + 1;
}

void nests() {
  Ints a = ramp(n), b(n), c(n);
  // offloaded in 2D
#pragma omp parallel for collapse(2)
  for (int y = 0; y < 60; ++y)
    for (int x = 0; x < 100; ++x) b[y * 100 + x] = x - y;
  // offloaded in 2D
#pragma omp parallel for
  for (int y = 0; y < 60; ++y)
    for (int k = 0; k < 60; ++k)
      for (int x = 0; x < 100; ++x) c[y * 100 + x] += a[y * 60 + k] * b[k * 100 + x];
  // offloaded in 1D
#pragma omp parallel for
  for (int y = 0; y < 60; ++y)
    for (int x = 1; x < 100; ++x) c[y * 100 + x] -= c[y * 100 + x - 1];
  // offloaded in 2D
#pragma omp parallel for
  for (int y = 1; y < 60; ++y)
    for (int x = 1; x < 100; ++x) c[y * 100 + x] -= c[y * 100] % 7 * (c[x] % 7);
  int running = 0;
  // offloaded in 1D
#pragma omp parallel for private(running)
  for (int y = 0; y < 60; ++y) {
    for (int x = 0; x < 100; ++x) {
      if (x == 0) running = 0;
      b[y * 100 + x] = running += a[y * 100 + x];
    }
  }
  const long none = a[0] - 1;
  // offloaded in 1D
#pragma omp parallel for
  for (int y = 0; y < 60; ++y)
    for (unsigned x = 0; x < none; ++x) c[y * 100 + x] = 0;
  show("nests", b, c);
  shiftRows(b.data(), a.data(), 100);
  shiftRows(a.data(), a.data(), 100);
  show("overlap", a, b);
}

void aBoundThatChanges(int rows) {
  Ints cells(200, 100);
  // offloaded in 1D
#pragma omp parallel for
  for (int y = 0; y < rows; ++y)
    for (int x = 0; x < cells[20]; ++x) cells[y * 100 + x] = 50;
  show("changing bound", cells);
}

struct Share {
  int parts;
  [[nodiscard]] int size() const { return 100 / parts; }
};

/// `parts` is 0, so only the loop over it keeps the inner bounds from being used.
void aBoundThatIsNotReached(int parts) {
  Ints cells(n, 1);
  const Share share{parts};
  // offloaded in 1D
#pragma omp parallel for
  for (int y = 0; y < 60; ++y)
    for (int part = 0; part < parts; ++part)
      for (unsigned x = 0; x < unsigned(parts) - 1; ++x) cells[y * 100 + x] += part;
  // offloaded
#pragma omp parallel for
  for (int y = 0; y < 60; ++y)
    for (int part = 0; part < parts; ++part)
      for (int x = 0; x < share.size(); ++x) cells[y * 100 + x] += part;
  show("unreached bound", cells);
}

struct Quotient {
  explicit Quotient(int parts) : value(100 / parts) {}
  int value;
};

/// The middle loops have no iterations, which cannot be known before the launch.
void aBoundInsideAnUncountedLoop(int parts) {
  Ints cells(n, 1);
  const Ints lengths(60, parts);
  // offloaded in 1D
#pragma omp parallel for
  for (int y = 0; y < 60; ++y)
    for (int k = 0; k < lengths[y]; ++k)
      for (int x = 0; x < Quotient(parts).value; ++x) cells[y * 100 + x] += k;
  // offloaded in 1D
#pragma omp parallel for
  for (int y = 0; y < 60; ++y)
    for (int k = 0; k < lengths[y]; ++k)
      for (std::size_t z = 0; z < std::size_t(parts) - 1; ++z)
        for (int x = 0; x < 20; ++x) cells[y * 100 + z * 20 + x] += k;
  show("uncounted loop", cells);
}

void nestsInRanges() {
  std::vector<std::pair<int, int>> spans(60);
  for (int y = 0; y < 60; ++y) spans[y] = {y * 100, 40 + y};
  Ints cells(n);
  // offloaded in 1D
#pragma omp parallel for
  for (const auto& [first, length] : spans)
    for (int x = 0; x < length; ++x) cells[first + x] = x;
  long sum = 0;
  // offloaded in 1D
#pragma omp parallel for reduction(+ : sum)
  for (std::pair<int, int> span : spans)
    for (int x = 0; x < 100; ++x) sum += ++span.second;
  show("nests in ranges", cells, double(sum));
}

void narrowTotals() {
  const Ints a = ramp(n);
  unsigned char sum = 200, sums[2] = {1, 2};
  bool isAny = false;
  // offloaded
#pragma omp parallel for reduction(+ : sum, sums, isAny)
  for (int i = 0; i < n; ++i) sum += a[i], sums[i % 2] += a[i], isAny += a[i] == 7;
  show("narrow", int{sum}, int{sums[0]}, int{sums[1]}, isAny);
}

/// The pointer to one of these blocks is very likely the end of the block before it.
void countingFromOne() {
  const std::vector<std::vector<double>> tables(8, std::vector<double>(101, 2));
  const Ints places = ramp(n);
  Ints sums(n);
  for (const std::vector<double>& table : tables) {
    const double* before = table.data() - 1;
    // offloaded
#pragma omp parallel for
    for (int i = 0; i < n; ++i) sums[i] += int(before[1 + places[i] % 101]);
  }
  show("from one", sums);
}

int half() { return n / 2; }

void boundThroughAPointer() {
  Ints a = ramp(n);
  int (*const limit)() = half;
  // offloaded
#pragma omp parallel for
  for (int i = 0; i < limit(); ++i) a[i] *= 3;
  show("bound", a);
}

} // namespace

int main() {
  forms();
  sharing();
  reductions();
  regions();
  nests();
  aBoundThatChanges(1);
  aBoundThatIsNotReached(0);
  aBoundInsideAnUncountedLoop(0);
  nestsInRanges();
  narrowTotals();
  countingFromOne();
  boundThroughAPointer();
}
