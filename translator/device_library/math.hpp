// The parts of <cmath> that OpenCL lacks, or defines differently from the host's C library.
#pragma once
#pragma GCC system_header

extern "C" {
int kiln_builtin_ilogbf(float value) noexcept;
int kiln_builtin_ilogb(double value) noexcept;
}

namespace kiln_lib {
// FP_ILOGB0 and FP_ILOGBNAN, without <cmath>.
#ifdef __x86_64__
inline constexpr int exponentOfZero = -__INT_MAX__ - 1, exponentOfNan = -__INT_MAX__ - 1;
#else
inline constexpr int exponentOfZero = -__INT_MAX__, exponentOfNan = __INT_MAX__;
#endif
} // namespace kiln_lib

// `F` is the suffix of the float versions.
#define KILN_LIB_MATH(Real, F)                                                                     \
  extern "C" {                                                                                     \
  int kiln_lib_ilogb##F(Real value) {                                                              \
    if (value == 0) return kiln_lib::exponentOfZero;                                               \
    if (value != value) return kiln_lib::exponentOfNan;                                            \
    return __builtin_isinf(value) ? __INT_MAX__ : kiln_builtin_ilogb##F(value);                    \
  }                                                                                                \
  Real kiln_lib_frexp##F(Real value, int* exponent) {                                              \
    *exponent = value != 0 && __builtin_isfinite(value) ? kiln_builtin_ilogb##F(value) + 1 : 0;    \
    return __builtin_ldexp##F(value, -*exponent);                                                  \
  }                                                                                                \
  Real kiln_lib_modf##F(Real value, Real* whole) {                                                 \
    *whole = __builtin_trunc##F(value);                                                            \
    return __builtin_copysign##F(__builtin_isinf(value) ? 0 : value - *whole, value);              \
  }                                                                                                \
  Real kiln_lib_remquo##F(Real dividend, Real divisor, int* quotient) {                            \
    const Real size = __builtin_fabs##F(divisor);                                                  \
    const Real reduced = __builtin_fmod##F(__builtin_fabs##F(dividend), 8 * size);                 \
    const Real bits =                                                                              \
        __builtin_rint##F(reduced / size - __builtin_remainder##F(reduced, size) / size);          \
    *quotient =                                                                                    \
        bits != bits ? 0 : static_cast<int>((dividend < 0) != (divisor < 0) ? -bits : bits);       \
    return __builtin_remainder##F(dividend, divisor);                                              \
  }                                                                                                \
  void kiln_lib_sincos##F(Real angle, Real* sine, Real* cosine) {                                  \
    *sine = __builtin_sin##F(angle);                                                               \
    *cosine = __builtin_cos##F(angle);                                                             \
  }                                                                                                \
  Real kiln_lib_scalbln##F(Real value, long exponent) {                                            \
    return __builtin_ldexp##F(value, exponent < -9999  ? -9999                                     \
                                     : exponent > 9999 ? 9999                                      \
                                                       : exponent);                                \
  }                                                                                                \
  long kiln_lib_lround##F(Real value) { return static_cast<long>(__builtin_round##F(value)); }     \
  long kiln_lib_llround##F(Real value) { return kiln_lib_lround##F(value); }                       \
  long kiln_lib_lrint##F(Real value) { return static_cast<long>(__builtin_rint##F(value)); }       \
  long kiln_lib_llrint##F(Real value) { return kiln_lib_lrint##F(value); }                         \
  Real kiln_lib_nan##F(const char*) { return __builtin_nan##F(""); }                               \
  }
KILN_LIB_MATH(float, f)
KILN_LIB_MATH(double, )
#undef KILN_LIB_MATH
