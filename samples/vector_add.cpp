// vector_add [COUNT]: Aparapi's first example, as a lambda and as a class.
#include "sample.hpp"

#include <algorithm>
#include <functional>
#include <random>
#include <vector>

class Add : public kiln::Kernel {
public:
  Add(const std::vector<float>& a, const std::vector<float>& b) : sum(a.size()), a_(a), b_(b) {}

  void run() override {
    const int i = getGlobalId();
    sum[i] = a_[i] + b_[i];
  }

  std::vector<float> sum;

private:
  const std::vector<float>& a_;
  const std::vector<float>& b_;
};

int main(int argc, char** argv) try {
  const int count = argc > 1 ? sample::parseSize(argv[1], 1 << 30) : 1 << 22;
  std::vector<float> a(count), b(count), sum(count), expected(count);
  std::mt19937 engine;
  const auto random = [&] { return std::uniform_real_distribution<float>(0, 100)(engine); };
  std::ranges::generate(a, random);
  std::ranges::generate(b, random);
  std::ranges::transform(a, b, expected.begin(), std::plus{});

  auto lambda = kiln::makeKernel([&](int i) { sum[i] = a[i] + b[i]; });
  lambda.execute(kiln::Range::create(count));
  sample::report("Vector add (lambda)", lambda, sum == expected);

  Add add(a, b);
  add.execute(kiln::Range::create(count));
  sample::report("Vector add (class)", add, add.sum == expected);
} catch (const std::exception& error) {
  return sample::fail(error);
}
