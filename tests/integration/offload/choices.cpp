// choices CASE: one loop, for tests of when its kernel runs.
#include <cassert>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <thread>
#include <vector>

extern "C" int sumInC(int count);

static int countGuests() {
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  int count = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(thread.path() / "comm") >> name;
    count += name == "kiln-guest" ? 1 : 0;
  }
  return count;
}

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
    std::vector<int> places, gathered(count);
    const int* from = values.data();
    // The first launch on new device memory is never held for fusion.
    for (const int place : {97, name == "gather" ? 98 : count + 5}) {
      places.assign(count, place);
#pragma omp parallel for num_threads(2)
      for (int i = 0; i < count; ++i) gathered[i] = from[places[i]];
#pragma omp parallel for num_threads(2)
      for (int i = 0; i < count; ++i) ++gathered[i];
    }
    values[99] = gathered[99];
  }
  if (name == "guests") {
    int seen = 0;
    for (int tries = 0; tries < 300 && seen != 4; ++tries) {
#pragma omp parallel for num_threads(2)
      for (int i = 0; i < count; ++i) values[i] = i + 1;
      seen = countGuests();
    }
    std::printf("%d ", seen);
    for (int tries = 0; tries < 6000 && seen != 0; ++tries) seen = countGuests();
    std::printf("%d ", seen);
  }
  std::printf("%d\n", values[99] + sumInC(4));
}
