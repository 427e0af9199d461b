// choices CASE: one loop, for tests of when its kernel runs.
#include <cassert>
#include <cstdio>
#include <string_view>
#include <vector>

extern "C" int sumInC(int count);

int main(int /*argc*/, char** argv) {
  const std::string_view name = argv[1];
  const int count = name == "short" ? 100 : 1'000'000;
  const int threads = name == "one-thread" ? 1 : 2;
  std::vector<int> values(count, name == "assertion" ? -1 : 1);
#pragma omp parallel for if (name != "if-false") num_threads(threads)
  for (int i = 0; i < count; ++i) {
    assert(values[i] > 0);
    values[i] += i;
  }
  if (name.starts_with("gather")) {
    std::vector<int> places(count, name == "gather" ? 98 : count + 5), gathered(count);
    const int* from = values.data();
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < count; ++i) gathered[i] = from[places[i]] + 1;
    values[99] = gathered[99];
  }
  std::printf("%d\n", values[99] + sumInC(4));
}
