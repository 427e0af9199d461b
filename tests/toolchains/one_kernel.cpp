// It passes no type of the standard library to libkiln, so only the check can stop the link.
#include <kiln/kiln.hpp>

#include <vector>

int main() {
  std::vector<int> values(8);
  kiln::parallelFor(values.size(), [&](int i) { values[i] = i; });
  return values[7] == 7 ? 0 : 1;
}
