// Input arrays, filled by all cores from a hash so that the largest take milliseconds.
#pragma once

#include "problem.hpp"

#include <cstdint>

namespace kiln::bench {

/// Copies share the elements.
template <class T>
class Values {
public:
  template <class ValueAt>
  Values(std::size_t count, ValueAt valueAt)
      : elements_(std::make_shared_for_overwrite<T[]>(count)), count_(count) {
    T* const elements = elements_.get();
#pragma omp parallel for
    for (std::size_t i = 0; i < count; ++i) elements[i] = valueAt(i);
  }

  const T& operator[](std::size_t index) const { return elements_.get()[index]; }
  operator Input() const { return {elements_, count_ * sizeof(T)}; }

private:
  std::shared_ptr<T[]> elements_;
  std::size_t count_;
};

/// 24 random bits, from the mixing steps of SplitMix64.
inline std::uint32_t randomBits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = (index + (seed << 40)) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return std::uint32_t(bits >> 40);
}

/// In [0, 1).
inline float randomFraction(std::uint64_t seed, std::uint64_t index) {
  return float(randomBits(seed, index)) * 0x1p-24f;
}

/// From `low` up to `high`, which an integer never reaches.
template <class T = float>
Values<T> randomValues(std::size_t count, std::uint64_t seed, float low = 0, float high = 1) {
  return {count, [=](std::size_t i) { return T(low + (high - low) * randomFraction(seed, i)); }};
}

} // namespace kiln::bench
