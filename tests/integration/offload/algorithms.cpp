// Standard algorithms under parallel policies.
#include "show.hpp"

#include <algorithm>
#include <execution>
#include <list>
#include <numeric>
#include <string>

int main() {
  using std::execution::par, std::execution::par_unseq, std::execution::seq;
  Ints a = ramp(6000), b(a.size()), c(2 * a.size());
  // offloaded
  std::transform(par, a.begin(), a.end(), b.begin(), [top = 5](int x) { return top - x; });
  // offloaded
  std::fill_n(par_unseq, c.begin(), 7000, 3);
  // offloaded
  const long dot = std::transform_reduce(par, a.begin(), a.end(), b.begin(), 1L);
  // offloaded
  std::inclusive_scan(par_unseq, a.begin(), a.end(), c.begin());
  // offloaded
  std::sort(par, b.begin(), b.end());
  std::sort(seq, a.begin(), a.end());
  show("numbers", double(dot), a, b, c);

  // stays: no kernel for 'std::merge'
  std::merge(par, a.begin(), a.end(), b.begin(), b.end(), c.begin());
  std::vector<std::string> lines(100, "a");
  // stays: kiln-allocation
  std::for_each(par, lines.begin(), lines.end(), [](std::string& line) { line.append(40, '!'); });
  std::list<int> chain(100, 2);
  // stays: does not take its arguments
  const int total = std::reduce(par, chain.begin(), chain.end());
  show("others", c, double(lines[99].size()), total);
}
