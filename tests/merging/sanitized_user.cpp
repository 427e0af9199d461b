// Built with ThreadSanitizer, against a library that was not. It has no race.
#include <kiln/kiln.hpp>

#include <numeric>
#include <vector>

int main() {
  std::vector<int> values(100'000);
  for (int round = 0; round < 20; ++round) {
    std::iota(values.begin(), values.end(), 0);
    kiln::parallelFor(values.size(), [&](int i) { values[i] -= i; });
    if (std::accumulate(values.begin(), values.end(), 0) != 0) return 1;
  }
}
