// The C library's complex functions, which <complex> calls. Special values are those of C's Annex
// G, and the signs that it leaves open are glibc's.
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
KILN_LIB_OVERLOAD(fma)
KILN_LIB_OVERLOAD(fmax)
KILN_LIB_OVERLOAD(hypot)
KILN_LIB_OVERLOAD(log)
KILN_LIB_OVERLOAD(log1p)
KILN_LIB_OVERLOAD(sin)
KILN_LIB_OVERLOAD(sinh)
KILN_LIB_OVERLOAD(sqrt)
#undef KILN_LIB_OVERLOAD

/// `a * b + c * d`, with a small error even if the products cancel.
inline float dot(float a, float b, float c, float d) {
#pragma clang fp contract(off)
  const float second = c * d, error = fma(c, d, -second), sum = fma(a, b, second);
  return fabs(error) > 0 ? sum + error : sum;
}

/// `fraction * 2^exponent`: a float that cannot overflow, on a device that may have no double.
struct Unbounded {
  float fraction;
  int exponent;

  static Unbounded of(float value) {
    int exponent;
    const float fraction = kiln_lib_frexpf(value, &exponent);
    return {fraction, value == 0 ? -1000 : exponent};
  }
  float over(Unbounded other) const {
    return __builtin_ldexpf(fraction / other.fraction, exponent - other.exponent);
  }
};

inline Unbounded dot(Unbounded a, Unbounded b, Unbounded c, Unbounded d) {
  const int first = a.exponent + b.exponent, second = c.exponent + d.exponent;
  const int most = first > second ? first : second;
  return {
      dot(a.over({1, most - b.exponent}), b.fraction, c.over({1, most - d.exponent}), d.fraction),
      most};
}

template <class Real>
struct Complex {
  Real re;
  Real im;

  static constexpr bool isFloat = sizeof(Real) == sizeof(float);
  static constexpr Real infinity = __builtin_inff(), nan = __builtin_nanf("");
  static constexpr Real epsilon = isFloat ? __FLT_EPSILON__ : __DBL_EPSILON__;
  static constexpr Real logOfMost = isFloat ? 88 : 709;
  static constexpr Real halfPi = 1.57079632679489661923, logOfTwo = 0.69314718055994530942;

  bool isInfinite() const { return (fabs(re) == infinity) | (fabs(im) == infinity); }
  bool isFinite() const { return __builtin_isfinite(re) && __builtin_isfinite(im); }
  bool isLost() const { return re != re && im != im; }
  /// Of the larger part that is a number.
  Real size() const { return fmax(fabs(re), fabs(im)); }
  Complex timesI() const { return {-im, re}; }
  Complex scaled(Real factor) const { return {re * factor, im * factor}; }
  /// Not fused, which would change what overflows and what cancels.
  Complex times(Complex other) const {
#pragma clang fp contract(off)
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }

  /// Without a branch, which would cost SIMD code a mask and a select even where it is not reached.
  static Real choose(bool condition, Real first, Real second) { return condition ? first : second; }

  /// A finite number that points the same way, for recovering an infinity from NaN parts.
  Complex direction() const {
    const auto of = [&](Real part) {
      const Real unit = copysign(choose(fabs(part) == infinity, 1, 0), part);
      return choose(isInfinite() | (part != part), unit, part);
    };
    return {of(re), of(im)};
  }
  /// For a product whose parts are both NaN, which is when Clang's code calls the library.
  Complex multiplyAgain(Complex other) const {
    const Complex product = direction().times(other.direction());
    return product.scaled(
        choose(isInfinite() | other.isInfinite() | product.isInfinite(), infinity, nan));
  }
  Complex multiply(Complex other) const {
    return times(other).isLost() ? multiplyAgain(other) : times(other);
  }

  /// Recovers infinities and zeros from a quotient whose parts are both NaN.
  Complex mend(Complex quotient, Complex divisor) const {
    if (!quotient.isLost()) return quotient;
    const Complex conjugate{divisor.re, -divisor.im};
    if (divisor.re == 0 && divisor.im == 0) return scaled(copysign(infinity, divisor.re));
    if (isInfinite() && divisor.isFinite()) return direction().times(conjugate).scaled(infinity);
    if (isFinite() && divisor.isInfinite()) return times(conjugate.direction()).scaled(0);
    return quotient;
  }

  /// The host divides floats by the textbook's formula, in double.
  Complex<float> divide(Complex<float> divisor) const {
    const auto isTame = [](float part) {
      return (part == 0) | ((fabs(part) > 0x1p-40F) & (fabs(part) < 0x1p60F));
    };
    const float norm = divisor.re * divisor.re + divisor.im * divisor.im;
    if (isTame(re) & isTame(im) & isTame(divisor.re) & isTame(divisor.im) & (norm > 0))
      return {dot(re, divisor.re, im, divisor.im) / norm,
              dot(im, divisor.re, -re, divisor.im) / norm};
    const Unbounded a = Unbounded::of(re), b = Unbounded::of(im), c = Unbounded::of(divisor.re),
                    d = Unbounded::of(divisor.im), wideNorm = dot(c, c, d, d);
    return mend(
        {dot(a, c, b, d).over(wideNorm), dot(b, c, {-a.fraction, a.exponent}, d).over(wideNorm)},
        divisor);
  }

  /// The host divides doubles by Smith's method, with Baudin and Smith's scaling and their order
  /// for a tiny ratio. Another method would give zeros other signs.
  Complex<double> divide(Complex<double> divisor) const {
#pragma clang fp contract(off)
    constexpr double least = __DBL_MIN__, huge = __DBL_MAX__ / 2;
    const bool isSteep = fabs(divisor.re) < fabs(divisor.im);
    const double reach = fabs(isSteep ? divisor.im : divisor.re);
    const bool mayUnderflow =
        (fabs(re) < least || fabs(im) < least) && size() < huge * epsilon && reach < huge * epsilon;
    const double scale = reach >= huge ? 0.5 : reach < epsilon || mayUnderflow ? 1 / epsilon : 1;
    const Complex top = scaled(scale), bottom = divisor.scaled(scale);
    const double larger = isSteep ? bottom.im : bottom.re,
                 smaller = isSteep ? bottom.re : bottom.im;
    const double ratio = smaller / larger, norm = larger + smaller * ratio;
    const Complex part = fabs(ratio) > least
                             ? top.scaled(ratio)
                             : Complex{top.re / larger, top.im / larger}.scaled(smaller);
    const Complex first = isSteep ? part : top, second = isSteep ? top : part;
    return top.mend({(first.re + second.im) / norm, (first.im - second.re) / norm}, bottom);
  }

  /// -1, 0 or 1: the power of 2^60 by which to multiply, to keep `hypot` finite and precise.
  Real rescaling() const { return size() > 0x1p60F ? -1 : size() < 0x1p-60F ? 1 : 0; }
  static Real power(Real base, Real sign) { return sign < 0 ? 1 / base : sign > 0 ? base : 1; }
  Real logOfAbs() const {
    const Complex near = scaled(power(0x1p60F, rescaling()));
    return log(hypot(near.re, near.im)) - rescaling() * (60 * logOfTwo);
  }
  /// With the squares' rounding errors, which are all that is left on the unit circle.
  Real normLessOne() const {
#pragma clang fp contract(off)
    const Real larger = fabs(re) > fabs(im) ? re : im, smaller = fabs(re) > fabs(im) ? im : re;
    const Real first = larger * larger, second = smaller * smaller;
    return (first - 1 + second) + (fma(larger, larger, -first) + fma(smaller, smaller, -second));
  }

  /// An exponential that would overflow by itself is applied as four factors.
  Complex cexp() const {
    const Real first = exp(choose(re > logOfMost, re / 4, re)),
               rest = choose(re > logOfMost, first, 1);
    const Complex usual =
        Complex{cos(im), sin(im)}.scaled(first).scaled(rest).scaled(rest).scaled(rest);
    const bool isLimit = (fabs(re) == infinity) & (usual.re != usual.re);
    return {choose(isLimit, first, usual.re),
            choose(im == 0, im, choose(isLimit, copysign(first * 0, im), usual.im))};
  }
  /// Likewise. SIMD code skips an untaken branch only from its first call of a built-in on.
  Complex hyperbolic(bool isSine) const {
    const auto turn = [isSine, x = cos(im), y = sin(im)](Real even, Real odd) {
      return isSine ? Complex{odd * x, even * y} : Complex{even * x, odd * y};
    };
    const Complex usual = turn(cosh(re), sinh(re));
    if ((fabs(re) <= logOfMost) & (usual.re == usual.re)) return usual;
    const Real root = exp(fabs(re) / 4);
    const Complex rare =
        turn(root / 2, copysign(root / 2, re)).scaled(root).scaled(root).scaled(root);
    const Real first = choose((fabs(re) == infinity) & (rare.re != rare.re), root, rare.re);
    const Real second = choose(im == 0, choose(!isSine & (re < 0), -im, im), rare.im);
    return {choose(isSine & (re == 0), re, first), choose(!isSine & (re == 0), 0, second)};
  }
  Complex csinh() const { return hyperbolic(true); }
  Complex ccosh() const { return hyperbolic(false); }
  Complex ctanh() const {
    if (__builtin_isinf(re) && !__builtin_isfinite(im))
      return {copysign(Real(1), re), copysign(Real(0), im)};
    if (re != re || !__builtin_isfinite(im)) return {re == 0 ? re : nan, im == 0 ? im : nan};
    // Past this, the real part is 1 in any precision, and its square below could overflow.
    if (fabs(re) > 20) return {copysign(Real(1), re), 4 * sin(im) * cos(im) * exp(-2 * fabs(re))};
    const Real norm = sinh(re) * sinh(re) + cos(im) * cos(im);
    return {sinh(re) * cosh(re) / norm, sin(im) * cos(im) / norm};
  }
  /// For an odd function that commutes with conjugation, this does what multiplying by i does.
  Complex swapped() const { return {im, re}; }
  Complex csin() const { return swapped().csinh().swapped(); }
  Complex ccos() const { return timesI().ccosh(); }
  Complex ctan() const { return swapped().ctanh().swapped(); }

  Complex cproj() const { return isInfinite() ? Complex{infinity, copysign(Real(0), im)} : *this; }
  Complex clog() const {
    const bool isNearOne = size() > Real(0.5) && size() < Real(1.4);
    return {isNearOne ? log1p(normLessOne()) / 2 : logOfAbs(), atan2(im, re)};
  }
  Complex csqrt() const {
    if (__builtin_isinf(im)) return {infinity, im};
    const Complex near = scaled(power(0x1p60F, rescaling()));
    const Real larger =
        sqrt((fabs(near.re) + hypot(near.re, near.im)) / 2) * power(0x1p-30F, rescaling());
    const Real smaller = larger == 0 ? 0 : fabs(im) / (2 * larger);
    return re >= 0 ? Complex{larger, copysign(smaller, im)}
                   : Complex{smaller, copysign(larger, im)};
  }

  // Products of these two roots avoid cancellation near the branch points. Far from those, 1 is
  // lost beside the argument, and the products could overflow.
  Complex rootBelow() const { return Complex{1 - re, -im}.csqrt(); }
  Complex rootAbove() const { return Complex{1 + re, im}.csqrt(); }
  bool isFar() const { return size() > 1 / epsilon; }
  Complex casin() const {
    if (isFar()) return {atan2(re, fabs(im)), copysign(logOfAbs() + logOfTwo, im)};
    if (re == 0 ? !(fabs(im) > epsilon) : fabs(re) + fabs(im) < epsilon) return *this;
    const Complex below = rootBelow(), above = rootAbove();
    return {atan2(re, below.times(above).re), asinh(below.re * above.im - below.im * above.re)};
  }
  Complex cacos() const {
    return {re == 0   ? halfPi
            : isFar() ? atan2(fabs(im), re)
                      : 2 * atan2(rootBelow().re, rootAbove().re),
            -casin().im};
  }
  Complex casinh() const { return swapped().casin().swapped(); }
  Complex cacosh() const {
    const Complex angle = cacos();
    return {fabs(angle.im), im != im ? angle.re : copysign(angle.re, im)};
  }
  Complex catanh() const {
    const Real x = fabs(re);
    if (isInfinite() || (x == 0 && im != im))
      return {copysign(Real(0), re), im != im ? im : copysign(halfPi, im)};
    if (isFar()) {
      const Real half = hypot(re / 2, im / 2);
      return {re / half / 4 / half, half != half ? half : copysign(halfPi, im)};
    }
    const Real part = x == 1 && fabs(im) < epsilon
                          ? (logOfTwo - log(fabs(im))) / 2
                          : log1p(4 * x / ((1 - x) * (1 - x) + im * im)) / 4;
    return {copysign(part, re), atan2(2 * im, 0 - normLessOne()) / 2};
  }
  Complex catan() const { return swapped().catanh().swapped(); }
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
    return kiln_lib::native(kiln_lib::Complex<Real>{re, im}.multiplyAgain({otherRe, otherIm}));    \
  }                                                                                                \
  _Complex Real kiln_lib___div##Mode(Real re, Real im, Real otherRe, Real otherIm) {               \
    const kiln_lib::Complex<Real> divisor{otherRe, otherIm};                                       \
    return kiln_lib::native(kiln_lib::Complex<Real>{re, im}.divide(divisor));                      \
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
