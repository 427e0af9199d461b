#pragma once

#include <kiln/detail/builtins.hpp>

#include <type_traits>

namespace kiln {

/// `1 / sqrt(value)`, within 2 ULP.
inline float rsqrt(float value) noexcept {
#ifdef KILN_TRANSLATING
  return kiln_builtin_rsqrtf(value);
#else
  return 1.0F / __builtin_sqrtf(value);
#endif
}

inline double rsqrt(double value) noexcept {
#ifdef KILN_TRANSLATING
  return kiln_builtin_rsqrt(value);
#else
  return 1.0 / __builtin_sqrt(value);
#endif
}

template <class T>
  requires std::is_integral_v<T>
inline double rsqrt(T value) noexcept {
  return rsqrt(static_cast<double>(value));
}

} // namespace kiln
