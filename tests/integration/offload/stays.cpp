// Loops that must stay as they are, beside one that need not.
#include "show.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>

namespace {

constexpr int n = 600;

// NOLINTNEXTLINE(misc-no-recursion)
int fibonacci(int k) { return k < 2 ? k : fibonacci(k - 1) + fibonacci(k - 2); }

/// A copy has memory of its own.
struct Scratch {
  Scratch() = default;
  Scratch(const Scratch&) {}
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { delete cell; }

  int* cell = new int;
};

void addOnce(int& total) {
#pragma omp critical
  ++total;
}

void threadsShow(const Ints& a) {
  Ints shares(omp_get_max_threads()), order;
  // stays: calls 'omp_get_thread_num'
#pragma omp parallel for
  for (int i = 0; i < n; ++i) shares[omp_get_thread_num()] += a[i];
  int total = 0;
  // stays: calls 'addOnce', which has 'omp critical'
#pragma omp parallel for
  for (int i = 0; i < n; ++i) addOnce(total);
  // stays: 'ordered'
#pragma omp parallel for ordered
  for (int i = 0; i < n; ++i) {
#pragma omp ordered
    order.push_back(i);
  }
  std::atomic<int> turn = 0;
  // stays: may wait for another
#pragma omp parallel for schedule(static, 1)
  for (int i = 0; i < 3; ++i) {
    while (turn != i) continue;
    turn = i + 1;
  }
  show("threads", shares, total, order, turn.load());
}

void stateIsCarried(Ints& a) {
  int state = 1;
  // stays: left in 'state'
#pragma omp parallel for firstprivate(state) schedule(static)
  for (int i = 0; i < n; ++i) a[i] = state = state * 5 % 1001;
  int best = 0;
#pragma omp parallel
  {
    int own = 0;
    // stays: its region has 'omp critical'
#pragma omp for
    for (int i = 0; i < n; ++i) own = std::max(own, a[i]);
#pragma omp critical
    best = std::max(best, own);
  }
#pragma omp parallel
  {
    int pair[2];
    int* scratch = pair;
    // stays: one thread's 'pair'
#pragma omp for
    for (int i = 0; i < n; ++i) scratch[0] = a[i], scratch[1] = i, a[i] = scratch[0] + scratch[1];
  }
  int least = n, where = 0;
  // stays: the running value of 'least'
#pragma omp parallel for reduction(min : least) reduction(max : where) schedule(static)
  for (int i = 0; i < n; ++i)
    if (a[i] < least) least = a[i], where = i;
  const Scratch scratch;
  // stays: copy constructor
#pragma omp parallel for firstprivate(scratch)
  for (int i = 0; i < n; ++i) *scratch.cell = a[i], a[i] = *scratch.cell + 1;
  int* cells = a.data();
  // stays: other than in updates
#pragma omp parallel for reduction(+ : cells[ : n])
  for (int i = 0; i < n; ++i) cells[i] += i, cells[i] *= 2;
  show("carried", a, best, where);
}

struct Context {
  int thread = omp_get_thread_num();
};

void threadsAreCountedOn(Ints& a) {
  Ints slots(omp_get_max_threads());
  // stays: across collapsed loops
#pragma omp parallel for collapse(1 + 1) schedule(static, 8)
  for (int y = 0; y < 20; ++y)
    for (int x = 0; x < 20; ++x) a[y * 20 + x] += x;
  int scratch = 7;
  // stays: copies of the shared 'scratch'
#pragma omp parallel for
  for (int i = 0; i < n; i += 100) {
#pragma omp simd private(scratch)
    for (int k = 0; k < 100; ++k) scratch = k, a[i + k] += scratch;
  }
  int kept[2];
  // stays: left in 'kept'
#pragma omp parallel for private(kept) schedule(static, 4)
  for (int i = 0; i < n; ++i) {
    if (i % 4 == 0) kept[0] = i;
    a[i] += kept[0];
  }
  // stays: left in 'kept'
#pragma omp parallel for private(kept) schedule(dynamic, 2)
  for (int i = 0; i < n; ++i) {
    kept[i % 2] = a[i];
    if (i % 2 == 1) a[i] += kept[0];
  }
#pragma omp parallel
  {
    int first;
    for (int step = 0; step < 3; ++step) {
      // stays: left in 'first'
#pragma omp for schedule(static)
      for (int i = 0; i < n; ++i) {
        if (step == 0) first = scratch;
        a[i] += first;
      }
    }
  }
#pragma omp parallel
  {
    const Context context;
    // stays: each thread of its region
#pragma omp for schedule(static)
    for (int i = 0; i < n; ++i) ++slots[context.thread];
  }
  std::atomic<int> done = 0;
#pragma omp parallel num_threads(2)
  {
#pragma omp master
    while (done < n) continue;
    // stays: may wait for another
#pragma omp for schedule(dynamic)
    for (int i = 0; i < n; ++i) ++done;
  }
  show("counted on", a, slots, scratch);
}

void noKernelCan(Ints& a) {
  // stays: kiln-recursion
#pragma omp parallel for
  for (int i = 0; i < n; ++i) a[i] += fibonacci(i % 10);
#pragma omp parallel
  {
    // stays: with the loop on line
#pragma omp for
    for (int i = 0; i < n; ++i) a[i] %= 50;
    // stays: kiln-allocation
#pragma omp for
    for (int i = 0; i < n; ++i) a[i] += int(Ints(a[i] + 1, 2).back());
  }
  // offloaded
#pragma omp parallel for
  for (int i = 0; i < n; ++i) a[i] *= 2;
  show("refused", a);
}

void orphan(Ints& a) {
  // stays: in another function
#pragma omp for
  for (int i = 0; i < n; ++i) a[i] += i;
}

} // namespace

int main() {
  Ints a = ramp(n);
  threadsShow(a);
  stateIsCarried(a);
  threadsAreCountedOn(a);
  noKernelCan(a);
#pragma omp parallel
  orphan(a);
  show("orphan", a);
}
