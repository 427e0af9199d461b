// map_reduce [COUNT]: finds the longest Collatz sequence with `reduce`, and lists the starts of the
// long ones with a scan.
#include "sample.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

struct Sequence {
  int start, length;
  bool operator==(const Sequence&) const = default;
};

Sequence sequenceFrom(int start) {
  int length = 1;
  for (std::uint64_t n = start; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++length;
  return {start, length};
}

/// Values are combined in any order, so ties must not depend on it.
Sequence longer(Sequence a, Sequence b) {
  return a.length > b.length || (a.length == b.length && a.start < b.start) ? a : b;
}

int main(int argc, char** argv) try {
  const int count = argc > 1 ? sample::parseSize(argv[1], 1 << 28) : 1'000'000;
  constexpr int longEnough = 150;
  sample::Stopwatch stopwatch;

  const kiln::Buffer<int> places(count);
  const Sequence longest = kiln::reduce(
      count, Sequence{}, [](Sequence a, Sequence b) { return longer(a, b); },
      [=](int i) {
        const Sequence sequence = sequenceFrom(i + 1);
        places[i] = sequence.length >= longEnough;
        return sequence;
      });

  kiln::inclusiveScan(places, places);
  std::vector<int> starts(places.read(count - 1, 1)[0]);
  kiln::parallelFor(count, [&](int i) {
    if (places[i] != (i == 0 ? 0 : places[i - 1])) starts[places[i] - 1] = i + 1;
  });
  stopwatch.stop();

  Sequence expected{};
  std::vector<int> expectedStarts;
  for (int start = 1; start <= count; ++start) {
    const Sequence sequence = sequenceFrom(start);
    expected = longer(expected, sequence);
    if (sequence.length >= longEnough) expectedStarts.push_back(start);
  }
  stopwatch.report("Map and reduce", longest == expected && starts == expectedStarts);
  std::printf("  %d starts a sequence of %d numbers; %zu have %d or more\n", longest.start,
              longest.length, starts.size(), longEnough);
} catch (const std::exception& error) {
  return sample::fail(error);
}
