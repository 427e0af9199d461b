// Launches from each of several OpenMP threads. Without its pragmas, only one would run.
#include <kiln/kiln.hpp>

#include <omp.h>

#include <cstdio>
#include <vector>

#define ON_TWO_THREADS(...)                                                                        \
  _Pragma("omp parallel num_threads(sizeof \"é?\" == 4 ? 2 : 1)") __VA_ARGS__

int main() {
  int total = 0;
#pragma omp parallel num_threads(3) reduction(+ : total)
  {
    const int thread = omp_get_thread_num();
    std::vector<int> values(2);
    kiln::parallelFor(2, [&](int i) { values[i] = 100 * i + thread; });
    total += values[1];
  }
  std::vector<int> marks(2);
  ON_TWO_THREADS({
    int& mark = marks[omp_get_thread_num()];
    kiln::parallelFor(1, [&](int) { mark = 7; });
  })
  std::printf("%d %d\n", total, marks[0] + marks[1]);
}
