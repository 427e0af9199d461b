#include "answer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace kiln::bench {
namespace {

/// Not a number as a `float` or `double`, and negative as an `int`.
constexpr std::byte spoilt{0xFF};

struct Sample {
  std::size_t index;
  double value;
};

/// Both ends, where ragged edges lie, and indices spread by the golden ratio, so that they fall in
/// step with no row length.
std::vector<Sample> takeSamples(std::size_t count, std::size_t wanted,
                                const ExpectedAt& expectedAt) {
  constexpr std::size_t endLength = 64;
  std::vector<Sample> samples(std::min(count, wanted));
#pragma omp parallel for schedule(dynamic, 16)
  for (std::size_t k = 0; k < samples.size(); ++k) {
    std::size_t index = k;
    if (count > wanted && k >= endLength) {
      index = k < 2 * endLength
                  ? count - 1 - (k - endLength)
                  : std::size_t(std::fmod(double(k) * 0.6180339887498949, 1) * double(count));
    }
    samples[k] = {index, expectedAt(index)};
  }
  return samples;
}

bool isClose(double actual, double expected, double tolerance) {
  return std::abs(actual - expected) <= tolerance * std::max(1.0, std::abs(expected));
}

template <class Number>
bool isAllWritten(std::span<const Number> numbers, std::byte start) {
  using Bytes = std::array<std::byte, sizeof(Number)>;
  Bytes untouched;
  untouched.fill(start);
  std::size_t missed = 0;
#pragma omp parallel for reduction(+ : missed)
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    missed += std::bit_cast<Bytes>(numbers[i]) == untouched;
  }
  return missed == 0;
}

} // namespace

template <class Number>
Result expect(std::size_t count, const Strictness& strictness, const ExpectedAt& expectedAt) {
  const std::byte start = strictness.accumulates ? std::byte{0} : spoilt;
  const std::vector<Sample> samples = takeSamples(count, strictness.samples, expectedAt);
  const auto isCorrect = [=](std::span<const std::byte> bytes, int launches) {
    const std::span numbers(reinterpret_cast<const Number*>(bytes.data()), count);
    const double times = strictness.accumulates ? launches : 1;
    const std::size_t compared = samples.empty() ? count : samples.size();
    std::size_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
    for (std::size_t k = 0; k < compared; ++k) {
      const Sample sample = samples.empty() ? Sample{k, expectedAt(k)} : samples[k];
      wrong += !isClose(numbers[sample.index], times * sample.value, strictness.tolerance);
    }
    return double(wrong) <= strictness.outliers * double(compared) &&
           (samples.empty() || isAllWritten(numbers, start));
  };
  return {count * sizeof(Number), start, isCorrect};
}

template Result expect<float>(std::size_t, const Strictness&, const ExpectedAt&);
template Result expect<double>(std::size_t, const Strictness&, const ExpectedAt&);
template Result expect<int>(std::size_t, const Strictness&, const ExpectedAt&);
template Result expect<unsigned>(std::size_t, const Strictness&, const ExpectedAt&);
template Result expect<std::uint8_t>(std::size_t, const Strictness&, const ExpectedAt&);

} // namespace kiln::bench
