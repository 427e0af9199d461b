// correlation [TERMS]: for each pair of terms, counts the documents that hold both. Each term's
// documents are a std::bitset.
#include "sample.hpp"

#include <bitset>
#include <vector>

constexpr int documents = 4096;

int main(int argc, char** argv) try {
  const int terms = argc > 1 ? sample::parseSize(argv[1], 1 << 14) : 1024;
  std::vector<std::bitset<documents>> occurrences(terms);
  kiln::Random rng{1};
  for (auto& term : occurrences) {
    const float frequency = rng.uniform() / 4;
    for (int document = 0; document < documents; ++document)
      term[document] = rng.uniform() < frequency;
  }

  std::vector<int> shared(std::size_t(terms) * terms);
  auto kernel = kiln::makeKernel([&](int a, int b) {
    shared[b * terms + a] = int((occurrences[a] & occurrences[b]).count());
  });
  kernel.execute(kiln::Range::create2D(terms, terms));

  // The host checks some pairs, one bit at a time.
  bool isCorrect = true;
  for (int pair = 0; pair < terms * terms; pair += terms - terms / 3) {
    int both = 0;
    for (int document = 0; document < documents; ++document)
      both += occurrences[pair % terms][document] && occurrences[pair / terms][document];
    isCorrect &= shared[pair] == both;
  }
  sample::report("Correlation", kernel, isCorrect);
} catch (const std::exception& error) {
  return sample::fail(error);
}
