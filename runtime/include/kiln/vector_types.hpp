// Short vectors, with the names, sizes and alignments that they have in OpenCL C.
#pragma once

#include <type_traits>

namespace kiln {

namespace detail {

/// Its operators work on each component, and take a scalar on either side.
template <class T, int Size>
struct Vector;

template <class T>
struct alignas(2 * sizeof(T)) Vector<T, 2> {
  using value_type = T;
  T x, y;

  friend constexpr bool operator==(const Vector&, const Vector&) = default;
};

template <class T>
struct alignas(4 * sizeof(T)) Vector<T, 4> {
  using value_type = T;
  T x, y, z, w;

  friend constexpr bool operator==(const Vector&, const Vector&) = default;
};

template <int Size, class T>
constexpr Vector<T, Size> splat(T value) noexcept {
  if constexpr (Size == 2) {
    return {value, value};
  } else {
    return {value, value, value, value};
  }
}

/// An integer vector refuses a floating scalar, which would lose its fraction.
template <class Scalar, class T>
concept ScalarFor =
    std::is_arithmetic_v<Scalar> && (std::is_floating_point_v<T> || std::is_integral_v<Scalar>);

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define KILN_VECTOR_OPERATOR(symbol)                                                               \
  template <class T, int Size>                                                                     \
  constexpr Vector<T, Size> operator symbol(const Vector<T, Size>& a,                              \
                                            const Vector<T, Size>& b) noexcept {                   \
    if constexpr (Size == 2) {                                                                     \
      return {a.x symbol b.x, a.y symbol b.y};                                                     \
    } else {                                                                                       \
      return {a.x symbol b.x, a.y symbol b.y, a.z symbol b.z, a.w symbol b.w};                     \
    }                                                                                              \
  }                                                                                                \
  template <class T, int Size, ScalarFor<T> Scalar>                                                \
  constexpr Vector<T, Size> operator symbol(const Vector<T, Size>& a, Scalar b) noexcept {         \
    return a symbol splat<Size>(static_cast<T>(b));                                                \
  }                                                                                                \
  template <class T, int Size, ScalarFor<T> Scalar>                                                \
  constexpr Vector<T, Size> operator symbol(Scalar a, const Vector<T, Size>& b) noexcept {         \
    return splat<Size>(static_cast<T>(a)) symbol b;                                                \
  }                                                                                                \
  template <class T, int Size, class Other = Vector<T, Size>>                                      \
  constexpr auto operator symbol##=(Vector<T, Size>& a, const Other& b) noexcept                   \
      -> decltype(a = a symbol b) {                                                                \
    return a = a symbol b;                                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

KILN_VECTOR_OPERATOR(+)
KILN_VECTOR_OPERATOR(-)
KILN_VECTOR_OPERATOR(*)
KILN_VECTOR_OPERATOR(/)
KILN_VECTOR_OPERATOR(%)
#undef KILN_VECTOR_OPERATOR

template <class T, int Size>
constexpr Vector<T, Size> operator+(const Vector<T, Size>& a) noexcept {
  return a;
}

template <class T, int Size>
constexpr Vector<T, Size> operator-(const Vector<T, Size>& a) noexcept {
  if constexpr (Size == 2) {
    return {-a.x, -a.y};
  } else {
    return {-a.x, -a.y, -a.z, -a.w};
  }
}

template <class T, int Size>
constexpr T dot(const Vector<T, Size>& a, const Vector<T, Size>& b) noexcept {
  if constexpr (Size == 2) {
    return a.x * b.x + a.y * b.y;
  } else {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
  }
}

} // namespace detail

// NOLINTBEGIN(misc-unused-using-decls): these are for users
using float2 = detail::Vector<float, 2>;
using float4 = detail::Vector<float, 4>;
using int2 = detail::Vector<int, 2>;
using int4 = detail::Vector<int, 4>;
using double2 = detail::Vector<double, 2>;
using double4 = detail::Vector<double, 4>;
using detail::dot;
// NOLINTEND(misc-unused-using-decls)

} // namespace kiln
