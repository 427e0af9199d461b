// Launches from each of three OpenMP threads. Without its pragmas, only one would run.
#include <kiln/kiln.hpp>

#include <omp.h>

#include <cstdio>
#include <vector>

int main() {
  int total = 0;
#pragma omp parallel num_threads(3) reduction(+ : total)
  {
    const int thread = omp_get_thread_num();
    std::vector<int> values(2);
    kiln::parallelFor(2, [&](int i) { values[i] = 100 * i + thread; });
    total += values[1];
  }
  std::printf("%d\n", total);
}
