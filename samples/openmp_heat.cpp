// openmp_heat: heat spreads over a plate, in plain OpenMP. Built with OFFLOAD, its
// loops are kernels; KILN_STATS=1 shows where they ran.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

int main() {
  constexpr int side = 514;
  constexpr int steps = 100;
  // This shape only fades, by a known factor in each step.
  const double angle = std::numbers::pi / (side - 1);
  const auto shape = [angle](int x, int y) { return std::sin(angle * x) * std::sin(angle * y); };
  std::vector<double> now(side * side), next(side * side);

  const auto start = std::chrono::steady_clock::now();
#pragma omp parallel for
  for (int y = 1; y < side - 1; ++y)
    for (int x = 1; x < side - 1; ++x) now[y * side + x] = shape(x, y);

  for (int step = 0; step < steps; ++step) {
#pragma omp parallel for
    for (int y = 1; y < side - 1; ++y) {
      for (int x = 1; x < side - 1; ++x) {
        const int at = y * side + x;
        next[at] = (now[at - 1] + now[at + 1] + now[at - side] + now[at + side]) / 4;
      }
    }
    now.swap(next);
  }

  const double faded = std::pow(std::cos(angle), steps);
  double error = 0;
#pragma omp parallel for reduction(max : error)
  for (int at = 0; at < side * side; ++at)
    error = std::max(error, std::abs(now[at] - faded * shape(at % side, at / side)));

  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  const bool isCorrect = error < 1e-12;
  std::printf("Heat in OpenMP: %s\n  %.1f ms, with builds and transfers\n",
              isCorrect ? "correct" : "WRONG", time.count());
  return isCorrect ? 0 : 1;
}
