#pragma once

#include <cstddef>
#include <vector>

template <class T>
struct Scaler {
  T factor;

  T apply(std::vector<T>& values) const {
    // offloaded
#pragma omp parallel for
    for (std::size_t i = 0; i < values.size(); ++i) values[i] *= factor;
    const auto first = [&] { return values.front(); };
    const auto last = [&] { return values.back(); };
    return first() + 2 * last();
  }
};
