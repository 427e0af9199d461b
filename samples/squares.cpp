// squares [COUNT]: the smallest kernel class.
#include "sample.hpp"

#include <numeric>
#include <vector>

struct Square : kiln::Kernel {
  std::vector<float> values;

  void run() override {
    const int i = getGlobalId();
    values[i] *= values[i];
  }
};

int main(int argc, char** argv) try {
  const int count = argc > 1 ? sample::parseSize(argv[1], 1 << 24) : 512;
  Square square;
  square.values.resize(count);
  std::iota(square.values.begin(), square.values.end(), 0.0f);
  square.execute(kiln::Range::create(count));

  bool isCorrect = true;
  for (int i = 0; i < count; ++i) isCorrect &= square.values[i] == float(i) * float(i);
  sample::report("Squares", square, isCorrect);
} catch (const std::exception& error) {
  return sample::fail(error);
}
