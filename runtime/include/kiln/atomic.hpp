// Atomic operations on plain variables, in kernels and on the host. All have relaxed order, and
// those that change `place` return its old value.
#pragma once

#include <type_traits>

namespace kiln {

namespace detail {

template <class T>
concept AtomicInteger = std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8;
template <class T>
concept AtomicNumber = AtomicInteger<T> || std::is_same_v<T, float> || std::is_same_v<T, double>;

/// `std::complex<float>` or `<double>`, recognised without the cost of parsing <complex>.
template <class T>
concept AtomicComplex =
    AtomicNumber<typename T::value_type> && std::is_floating_point_v<typename T::value_type> &&
    sizeof(T) == 2 * sizeof(typename T::value_type) &&
    requires(T number, typename T::value_type part) {
      T(number.real(), number.imag());
      number.real(part);
      number.imag(part);
    };

#ifdef KILN_TRANSLATING
template <class T>
inline constexpr bool hasFetchAdd = true;
#else
template <class T>
inline constexpr bool hasFetchAdd = std::is_integral_v<T>;
#endif

} // namespace detail

template <detail::AtomicNumber T>
inline T atomicLoad(const T& place) noexcept {
  T value;
  __atomic_load(&place, &value, __ATOMIC_RELAXED);
  return value;
}

template <detail::AtomicNumber T>
inline void atomicStore(T& place, std::type_identity_t<T> value) noexcept {
  __atomic_store(&place, &value, __ATOMIC_RELAXED);
}

template <detail::AtomicNumber T>
inline T atomicExchange(T& place, std::type_identity_t<T> value) noexcept {
  T old;
  __atomic_exchange(&place, &value, &old, __ATOMIC_RELAXED);
  return old;
}

/// Stores `desired` if `place` holds the same bits as `expected`.
template <detail::AtomicNumber T>
inline T atomicCompareExchange(T& place, std::type_identity_t<T> expected,
                               std::type_identity_t<T> desired) noexcept {
  __atomic_compare_exchange(&place, &expected, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

namespace detail {

/// On failure, `expected` becomes what `place` holds.
template <class T>
inline bool tryReplace(T& place, T& expected, T desired) noexcept {
  return __atomic_compare_exchange(&place, &expected, &desired, true, __ATOMIC_RELAXED,
                                   __ATOMIC_RELAXED);
}

template <class T>
inline bool isNan([[maybe_unused]] T value) noexcept {
  if constexpr (std::is_floating_point_v<T>) return __builtin_isnan(value);
  return false;
}

} // namespace detail

template <detail::AtomicNumber T>
inline T atomicAdd(T& place, std::type_identity_t<T> value) noexcept {
  if constexpr (detail::hasFetchAdd<T>) {
    return __atomic_fetch_add(&place, value, __ATOMIC_RELAXED);
  } else {
    T old = atomicLoad(place);
    while (!detail::tryReplace(place, old, old + value)) continue;
    return old;
  }
}

template <detail::AtomicNumber T>
inline T atomicSub(T& place, std::type_identity_t<T> value) noexcept {
  if constexpr (detail::hasFetchAdd<T>) {
    return __atomic_fetch_sub(&place, value, __ATOMIC_RELAXED);
  } else {
    return atomicAdd(place, -value);
  }
}

/// Each part changes atomically by itself, so the old parts may be from different moments.
template <detail::AtomicComplex T>
inline T atomicAdd(T& place, std::type_identity_t<T> value) noexcept {
  auto* const parts = reinterpret_cast<typename T::value_type*>(&place);
  return T{kiln::atomicAdd(parts[0], value.real()), kiln::atomicAdd(parts[1], value.imag())};
}

template <detail::AtomicComplex T>
inline T atomicSub(T& place, std::type_identity_t<T> value) noexcept {
  return kiln::atomicAdd(place, T{-value.real(), -value.imag()});
}

/// As with `std::fmin`, a number wins over a NaN.
template <detail::AtomicNumber T>
inline T atomicMin(T& place, std::type_identity_t<T> value) noexcept {
#ifdef KILN_TRANSLATING
  return __atomic_fetch_min(&place, value, __ATOMIC_RELAXED);
#else
  T old = atomicLoad(place);
  while ((value < old || detail::isNan(old)) && !detail::tryReplace(place, old, value)) continue;
  return old;
#endif
}

/// As with `std::fmax`, a number wins over a NaN.
template <detail::AtomicNumber T>
inline T atomicMax(T& place, std::type_identity_t<T> value) noexcept {
#ifdef KILN_TRANSLATING
  return __atomic_fetch_max(&place, value, __ATOMIC_RELAXED);
#else
  T old = atomicLoad(place);
  while ((value > old || detail::isNan(old)) && !detail::tryReplace(place, old, value)) continue;
  return old;
#endif
}

template <detail::AtomicInteger T>
inline T atomicAnd(T& place, std::type_identity_t<T> value) noexcept {
  return __atomic_fetch_and(&place, value, __ATOMIC_RELAXED);
}

template <detail::AtomicInteger T>
inline T atomicOr(T& place, std::type_identity_t<T> value) noexcept {
  return __atomic_fetch_or(&place, value, __ATOMIC_RELAXED);
}

template <detail::AtomicInteger T>
inline T atomicXor(T& place, std::type_identity_t<T> value) noexcept {
  return __atomic_fetch_xor(&place, value, __ATOMIC_RELAXED);
}

} // namespace kiln
