// The C library's complex functions, which <complex> calls.
#pragma once
#pragma GCC system_header

namespace kiln_lib {

#define KILN_LIB_OVERLOAD(name)                                                                    \
  template <class... More>                                                                         \
  float name(float first, More... more) {                                                          \
    return __builtin_##name##f(first, more...);                                                    \
  }                                                                                                \
  template <class... More>                                                                         \
  double name(double first, More... more) {                                                        \
    return __builtin_##name(first, more...);                                                       \
  }
KILN_LIB_OVERLOAD(asinh)
KILN_LIB_OVERLOAD(atan2)
KILN_LIB_OVERLOAD(copysign)
KILN_LIB_OVERLOAD(cos)
KILN_LIB_OVERLOAD(cosh)
KILN_LIB_OVERLOAD(exp)
KILN_LIB_OVERLOAD(fabs)
KILN_LIB_OVERLOAD(fmax)
KILN_LIB_OVERLOAD(hypot)
KILN_LIB_OVERLOAD(ldexp)
KILN_LIB_OVERLOAD(log)
KILN_LIB_OVERLOAD(log1p)
KILN_LIB_OVERLOAD(logb)
KILN_LIB_OVERLOAD(sin)
KILN_LIB_OVERLOAD(sinh)
KILN_LIB_OVERLOAD(sqrt)
#undef KILN_LIB_OVERLOAD

template <class Real>
struct Complex {
  Real re;
  Real im;

  static Real infinity() { return __builtin_inff(); }
  bool isInfinite() const { return __builtin_isinf(re) || __builtin_isinf(im); }
  bool isFinite() const { return __builtin_isfinite(re) && __builtin_isfinite(im); }
  bool isLost() const { return re != re && im != im; }
  Complex timesI() const { return {-im, re}; }
  Complex overI() const { return {im, -re}; }
  Complex scaled(Real factor) const { return {re * factor, im * factor}; }
  Complex times(Complex other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }

  /// A finite number that points the same way, for recovering an infinity from NaN parts.
  Complex direction() const {
    if (!isInfinite()) return {re != re ? 0 : re, im != im ? 0 : im};
    return {copysign(Real(__builtin_isinf(re) != 0), re),
            copysign(Real(__builtin_isinf(im) != 0), im)};
  }

  Complex multiply(Complex other) const {
    const Complex product = times(other);
    if (!product.isLost() || (!isInfinite() && !other.isInfinite())) return product;
    return direction().times(other.direction()).scaled(infinity());
  }

  Complex divide(Complex divisor) const {
    const Real size = logb(fmax(fabs(divisor.re), fabs(divisor.im)));
    const int shift = __builtin_isfinite(size) ? -static_cast<int>(size) : 0;
    const Complex conjugate{ldexp(divisor.re, shift), -ldexp(divisor.im, shift)};
    const Real norm = conjugate.re * conjugate.re + conjugate.im * conjugate.im;
    const Complex product = times(conjugate);
    const Complex quotient{ldexp(product.re / norm, shift), ldexp(product.im / norm, shift)};
    if (!quotient.isLost()) return quotient;
    if (norm == 0) return scaled(copysign(infinity(), divisor.re));
    if (isInfinite() && divisor.isFinite()) return direction().times(conjugate).scaled(infinity());
    if (isFinite() && divisor.isInfinite()) return times(conjugate.direction()).scaled(0);
    return quotient;
  }

  Complex cproj() const {
    return isInfinite() ? Complex{infinity(), copysign(Real(0), im)} : *this;
  }
  Complex cexp() const { return {exp(re) * cos(im), im == 0 ? im : exp(re) * sin(im)}; }
  Complex clog() const {
    const Real size = hypot(re, im);
    const bool nearOne = size > Real(0.7) && size < Real(1.4);
    const Real larger = fmax(fabs(re), fabs(im));
    const Real smaller = fabs(re) < fabs(im) ? re : im;
    return {nearOne ? log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2 : log(size),
            atan2(im, re)};
  }
  Complex csqrt() const {
    if (__builtin_isinf(im)) return {infinity(), im};
    const Real larger = sqrt(fabs(re) / 2 + hypot(re / 2, im / 2));
    const Real smaller = larger == 0 ? 0 : fabs(im) / (2 * larger);
    return re >= 0 ? Complex{larger, copysign(smaller, im)}
                   : Complex{smaller, copysign(larger, im)};
  }
  Complex csinh() const { return {sinh(re) * cos(im), im == 0 ? im : cosh(re) * sin(im)}; }
  Complex ccosh() const {
    return {cosh(re) * cos(im), im == 0 ? im * copysign(Real(1), re) : sinh(re) * sin(im)};
  }
  Complex ctanh() const {
    // Past this, the real part is 1 in any precision, and its square below could overflow.
    if (fabs(re) > 20) return {copysign(Real(1), re), 4 * sin(im) * cos(im) * exp(-2 * fabs(re))};
    const Real norm = sinh(re) * sinh(re) + cos(im) * cos(im);
    return {sinh(re) * cosh(re) / norm, sin(im) * cos(im) / norm};
  }
  Complex csin() const { return timesI().csinh().overI(); }
  Complex ccos() const { return timesI().ccosh(); }
  Complex ctan() const { return timesI().ctanh().overI(); }

  // Products of these two roots avoid cancellation near the branch points.
  Complex rootBelow() const { return Complex{1 - re, -im}.csqrt(); }
  Complex rootAbove() const { return Complex{1 + re, im}.csqrt(); }
  Complex casin() const {
    const Complex below = rootBelow();
    const Complex above = rootAbove();
    return {atan2(re, below.times(above).re), asinh(below.re * above.im - below.im * above.re)};
  }
  Complex cacos() const { return {2 * atan2(rootBelow().re, rootAbove().re), -casin().im}; }
  Complex casinh() const { return timesI().casin().overI(); }
  Complex cacosh() const {
    const Complex angle = cacos();
    return {fabs(angle.im), copysign(angle.re, im)};
  }
  Complex catanh() const {
    const Real size = fabs(re);
    return {copysign(log1p(4 * size / ((1 - size) * (1 - size) + im * im)) / 4, re),
            atan2(2 * im, (1 - re) * (1 + re) - im * im) / 2};
  }
  Complex catan() const { return timesI().catanh().overI(); }
};

inline _Complex float native(Complex<float> value) { return {value.re, value.im}; }
inline _Complex double native(Complex<double> value) { return {value.re, value.im}; }

} // namespace kiln_lib

// A struct of two reals is passed as a `_Complex` is, but on AArch64 it is returned as another
// type.
#define KILN_LIB_UNARY(name)                                                                       \
  _Complex float kiln_lib_##name##f(kiln_lib::Complex<float> value) {                              \
    return kiln_lib::native(value.name());                                                         \
  }                                                                                                \
  _Complex double kiln_lib_##name(kiln_lib::Complex<double> value) {                               \
    return kiln_lib::native(value.name());                                                         \
  }
#define KILN_LIB_COMPLEX(Real, F, Mode)                                                            \
  _Complex Real kiln_lib___mul##Mode(Real re, Real im, Real otherRe, Real otherIm) {               \
    return kiln_lib::native(kiln_lib::Complex<Real>{re, im}.multiply({otherRe, otherIm}));         \
  }                                                                                                \
  _Complex Real kiln_lib___div##Mode(Real re, Real im, Real otherRe, Real otherIm) {               \
    return kiln_lib::native(kiln_lib::Complex<Real>{re, im}.divide({otherRe, otherIm}));           \
  }                                                                                                \
  _Complex Real kiln_lib_cpow##F(kiln_lib::Complex<Real> base, kiln_lib::Complex<Real> power) {    \
    return kiln_lib::native(power.multiply(base.clog()).cexp());                                   \
  }                                                                                                \
  Real kiln_lib_cabs##F(kiln_lib::Complex<Real> value) {                                           \
    return kiln_lib::hypot(value.re, value.im);                                                    \
  }                                                                                                \
  Real kiln_lib_carg##F(kiln_lib::Complex<Real> value) {                                           \
    return kiln_lib::atan2(value.im, value.re);                                                    \
  }

extern "C" {
KILN_LIB_COMPLEX(float, f, sc3)
KILN_LIB_COMPLEX(double, , dc3)
KILN_LIB_UNARY(cacos)
KILN_LIB_UNARY(cacosh)
KILN_LIB_UNARY(casin)
KILN_LIB_UNARY(casinh)
KILN_LIB_UNARY(catan)
KILN_LIB_UNARY(catanh)
KILN_LIB_UNARY(ccos)
KILN_LIB_UNARY(ccosh)
KILN_LIB_UNARY(cexp)
KILN_LIB_UNARY(clog)
KILN_LIB_UNARY(cproj)
KILN_LIB_UNARY(csin)
KILN_LIB_UNARY(csinh)
KILN_LIB_UNARY(csqrt)
KILN_LIB_UNARY(ctan)
KILN_LIB_UNARY(ctanh)
}
#undef KILN_LIB_COMPLEX
#undef KILN_LIB_UNARY
