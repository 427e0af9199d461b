// For libstdc++'s checking modes: containers, their iterators, and an index that is out of range.
#include <kiln/kiln.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>
#include <span>
#include <vector>

int main() try {
  const std::vector<int> weights{5, 1, 4};
  const std::vector<std::vector<int>> rows{{1, 2}, {3, 4, 5}};
  const std::span<const int> view = weights;
  std::vector<int> out(2);
  std::size_t at = 0;
  auto kernel = kiln::makeKernel([&](int i) {
    std::array<int, 3> sorted{};
    std::copy(weights.begin(), weights.end(), sorted.begin());
    std::sort(sorted.begin(), sorted.end());
    int total = sorted[0] + *std::max_element(view.begin(), view.end());
    for (const int value : rows[i]) total += 10 * value;
    out[i] = total + 1000 * std::accumulate(weights.begin() + i, weights.end(), 0) + weights[at];
  });
  const bool isOpenCl = kernel.execute(2).getProfile().device.isOpenCL();
  std::printf("%d %d on %s\n", out[0], out[1], isOpenCl ? "opencl" : "the host");
  at = weights.size();
  kernel.execute(2);
} catch (const kiln::KernelError&) {
  std::puts("the index was refused");
}
