// black_scholes [COUNT]: prices European options, with <cmath> and a template in the kernel.
#include "sample.hpp"

#include <cmath>
#include <numbers>
#include <vector>

struct Option {
  float spot, strike, years, rate, volatility;
};

template <class Real>
struct Prices {
  Real call, put;
};

template <class Real>
Prices<Real> price(const Option& option) {
  const auto normalCdf = [](Real x) { return std::erfc(-x / std::numbers::sqrt2_v<Real>) / 2; };
  const Real spread = option.volatility * std::sqrt(Real(option.years));
  const Real discounted = option.strike * std::exp(-Real(option.rate) * option.years);
  const Real d1 = std::log(option.spot / discounted) / spread + spread / 2;
  const Real d2 = d1 - spread;
  return {option.spot * normalCdf(d1) - discounted * normalCdf(d2),
          discounted * normalCdf(-d2) - option.spot * normalCdf(-d1)};
}

int main(int argc, char** argv) try {
  const int count = argc > 1 ? sample::parseSize(argv[1], 1 << 28) : 1 << 20;
  kiln::Random rng{1};
  const auto between = [&](float low, float high) { return low + (high - low) * rng.uniform(); };
  std::vector<Option> options(count);
  for (Option& option : options) {
    option = {between(10, 100), between(10, 100), between(1, 10), between(0.01f, 0.05f),
              between(0.05f, 0.4f)};
  }

  std::vector<Prices<float>> prices(count);
  auto kernel = kiln::makeKernel([&](int i) { prices[i] = price<float>(options[i]); });
  kernel.execute(count);

  bool isCorrect = true;
  for (int i = 0; i < count; ++i) {
    const Prices<double> exact = price<double>(options[i]);
    isCorrect &=
        std::abs(prices[i].call - exact.call) < 1e-3 && std::abs(prices[i].put - exact.put) < 1e-3;
  }
  sample::report("Black-Scholes", kernel, isCorrect);
} catch (const std::exception& error) {
  return sample::fail(error);
}
