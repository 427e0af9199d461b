// Every <cmath> function against the host's, on asymmetric and special inputs.
#include "on_device.hpp"

#include <array>
#include <limits>

namespace {

CONFORMANCE_SUITE(Math);

template <class Real>
struct Result {
  int line;
  Real value;
  int ulps; ///< OpenCL's bound, and one more for the host's own error.
};

template <class Real>
Result<Real> within(int ulps, Real value, int line = __builtin_LINE()) {
  return {line, value, ulps == 0 ? 0 : ulps + 1};
}

template <class Real>
auto realFunctions(Real x, Real y) {
  const auto exact = [](auto value, int line = __builtin_LINE()) {
    return within(0, static_cast<Real>(value), line);
  };
  const bool isSmall = std::abs(x) < 1e6;
  const int power = std::abs(y) < 1e3 ? static_cast<int>(y) : 3;
  int exponent = 0, quotient = 0;
  Real whole = 0, sine = 0, cosine = 0;
  const Real fraction = std::frexp(x, &exponent), part = std::modf(x, &whole),
             left = std::remquo(x, y, &quotient);
  if constexpr (sizeof(Real) == 4)
    sincosf(x, &sine, &cosine);
  else
    sincos(x, &sine, &cosine);
  return std::array{
      exact(x + y),
      exact(x - y),
      exact(x * y),
      exact(x / y),
      exact(-x),
      exact(std::sqrt(x)),
      exact(std::fma(x, y, Real{0.3F})),
      exact(std::fabs(x)),
      exact(std::ceil(x)),
      exact(std::floor(x)),
      exact(std::trunc(x)),
      exact(std::round(x)),
      exact(std::rint(x)),
      exact(std::nearbyint(x)),
      exact(isSmall ? std::lround(x) * 7 + std::llround(x) : 0),
      exact(isSmall ? std::lrint(x) * 7 + std::llrint(x) : 0),
      exact(std::copysign(x, y)),
      exact(std::fdim(x, y)),
      exact(std::fmax(x, y) + 0),
      exact(std::fmin(x, y) + 0),
      exact(std::fmod(x, y)),
      exact(std::remainder(x, y)),
      exact(left),
      exact(std::isfinite(left) ? quotient % 8 : 0),
      exact(std::nextafter(x, y)),
      exact(std::ldexp(x, power)),
      exact(std::scalbn(x, power)),
      exact(std::scalbln(x, power)),
      exact(fraction),
      exact(std::isfinite(x) ? exponent : 0),
      exact(part),
      exact(whole),
      exact(std::logb(x)),
      exact(std::ilogb(x)),
      exact(std::fpclassify(x)),
      exact(std::isnan(x) + 2 * std::isinf(x) + 4 * std::isfinite(x) + 8 * std::isnormal(x) +
            16 * std::signbit(x)),
      exact(std::isgreater(x, y) + 2 * std::isgreaterequal(x, y) + 4 * std::isless(x, y) +
            8 * std::islessequal(x, y)),
      exact(std::nan("")),
      within(4, sine),
      within(4, cosine),
      within(4, std::sin(x)),
      within(4, std::cos(x)),
      within(5, std::tan(x)),
      within(4, std::asin(x)),
      within(4, std::acos(x)),
      within(5, std::atan(x)),
      within(6, std::atan2(x, y)),
      within(5, std::sinh(x)),
      within(5, std::cosh(x)),
      within(6, std::tanh(x)),
      within(5, std::asinh(x)),
      within(5, std::acosh(x)),
      within(6, std::atanh(x)),
      within(3, std::exp(x)),
      within(3, std::exp2(x)),
      within(3, std::expm1(x)),
      within(3, std::log(x)),
      within(3, std::log2(x)),
      within(4, std::log10(x)),
      within(2, std::log1p(x)),
      within(16, std::pow(x, y)),
      within(5, std::cbrt(x)),
      within(4, std::hypot(x, y)),
      within(16, std::erf(x)),
      within(20, std::erfc(x)),
      within(24, std::tgamma(x)),
      within(64, std::lgamma(x)),
      within(2, kiln::rsqrt(x)),
  };
}

template <class Real>
bool matches(const Result<Real>& got, const Result<Real>& expected) {
  if (std::isnan(expected.value)) return std::isnan(got.value);
  if (got.value == expected.value) return std::signbit(got.value) == std::signbit(expected.value);
  const Real size = std::abs(expected.value);
  return std::abs(got.value - expected.value) <=
         static_cast<Real>(expected.ulps) * (size - std::nextafter(size, Real{0}));
}

TEST_P(Math, RealFunctionsAreWithinTheirBounds) {
  const auto check = []<class Real>(Real) {
    using Limits = std::numeric_limits<Real>;
    const std::vector<Real> inputs{0,
                                   -Real{0},
                                   0.3F,
                                   -0.75F,
                                   1,
                                   2.5F,
                                   -3.5F,
                                   7.125F,
                                   19,
                                   1e-5F,
                                   Limits::infinity(),
                                   -Limits::infinity(),
                                   Limits::quiet_NaN()};
    const std::size_t count = inputs.size();
    std::vector<decltype(realFunctions<Real>(0, 0))> results(count * count);
    launch(kiln::Range::create2D(count, count), [&](std::size_t x, std::size_t y) {
      results[y * count + x] = realFunctions(inputs[x], inputs[y]);
    });
    for (std::size_t index = 0; index < results.size(); ++index) {
      const Real x = inputs[index % count], y = inputs[index / count];
      const auto expected = realFunctions(x, y);
      for (std::size_t function = 0; function < expected.size(); ++function)
        if (!matches(results[index][function], expected[function]))
          ADD_FAILURE_AT(__FILE__, expected[function].line)
              << sizeof(Real) << " bytes, at " << x << ", " << y << ": "
              << results[index][function].value << ", not " << expected[function].value;
    }
  };
  check(0.F), check(0.0);
}

TEST_P(Math, SubnormalsAreKept) {
  const std::vector<float> tiny{1e-40F, -3e-44F, std::numeric_limits<float>::min()};
  agree(3, [&](int i) {
    int exponent = 0;
    const float fraction = std::frexp(tiny[i], &exponent);
    return std::tuple(tiny[i] / 2, fraction, exponent, std::fpclassify(tiny[i]));
  });
}

TEST_P(Math, LogarithmAndCubeRootKeepToTheirBounds) {
  if (GetParam().isOpenCL()) GTEST_SKIP() << "the driver answers for this";
  constexpr int count = 1 << 18;
  std::vector<float> in(count), logs(count), roots(count);
  for (int i = 0; i < count; ++i) in[i] = std::exp2(3.0F * float(i) / count - 1.5F);
  launch(count, [&](int i) { logs[i] = std::log(in[i]), roots[i] = std::cbrt(in[i]); });
  const auto ulps = [](float got, double exact) {
    return exact == 0 ? got : std::ldexp(std::abs(got - exact), 23 - std::ilogb(exact));
  };
  for (int i = 0; i < count; ++i) {
    ASSERT_LE(ulps(logs[i], std::log(double{in[i]})), 3) << in[i];
    ASSERT_LE(ulps(roots[i], std::cbrt(double{in[i]})), 2) << in[i];
  }
}

} // namespace
