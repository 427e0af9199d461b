// Every <complex> function against the host's, part by part: on ordinary values, signed zeros,
// infinities, NaNs, and parts whose squares or exponentials overflow or underflow.
#include "on_device.hpp"

#include <array>
#include <complex>
#include <limits>
#include <string_view>

namespace {

CONFORMANCE_SUITE(ComplexMath);

template <class Real>
constexpr Real forType(double ofFloat, double ofDouble) {
  return static_cast<Real>(std::is_same_v<Real, float> ? ofFloat : ofDouble);
}

/// Every number whose parts are among these and their negatives, or NaN.
template <class Real>
std::vector<std::complex<Real>> grid(std::initializer_list<Real> sizes) {
  std::vector<Real> parts{std::numeric_limits<Real>::quiet_NaN()};
  for (const Real size : sizes) parts.insert(parts.end(), {size, -size});
  std::vector<std::complex<Real>> numbers;
  for (const Real re : parts)
    for (const Real im : parts) numbers.emplace_back(re, im);
  return numbers;
}

/// A device may flush what is subnormal.
template <class Real>
bool matches(Real got, Real expected, Real tolerance) {
  if (std::isnan(expected)) return std::isnan(got);
  if (std::isinf(expected) || (expected == 0 && got == 0))
    return got == expected && std::signbit(got) == std::signbit(expected);
  return std::abs(got - expected) <=
         tolerance * std::abs(expected) + std::numeric_limits<Real>::min();
}

template <class Real>
bool matches(std::complex<Real> got, std::complex<Real> expected, int epsilons) {
  const Real tolerance = static_cast<Real>(epsilons) * std::numeric_limits<Real>::epsilon();
  return matches(got.real(), expected.real(), tolerance) &&
         matches(got.imag(), expected.imag(), tolerance);
}

/// The sign of a NaN is not kept on every device, and may become that of a zero.
template <class Real>
bool matchesFor(std::complex<Real> z, std::complex<Real> w, std::complex<Real> got,
                std::complex<Real> expected, int epsilons) {
  return matches(got, expected, epsilons) ||
         ((z != z || w != w) && got == expected); // NOLINT(misc-redundant-expression)
}

constexpr std::array unaryNames{"abs",   "arg",  "norm", "proj", "polar", "exp",   "log",
                                "log10", "sqrt", "sin",  "cos",  "tan",   "sinh",  "cosh",
                                "tanh",  "asin", "acos", "atan", "asinh", "acosh", "atanh"};

template <class Real>
std::array<std::complex<Real>, unaryNames.size()> unaryFunctions(std::complex<Real> z) {
  const Real radius = z.real() > 0 ? z.real() : 0;
  return {std::abs(z),  std::arg(z),  std::norm(z),  std::proj(z),  std::polar(radius, z.imag()),
          std::exp(z),  std::log(z),  std::log10(z), std::sqrt(z),  std::sin(z),
          std::cos(z),  std::tan(z),  std::sinh(z),  std::cosh(z),  std::tanh(z),
          std::asin(z), std::acos(z), std::atan(z),  std::asinh(z), std::acosh(z),
          std::atanh(z)};
}

/// libc++'s inverse functions lose most of their digits to cancellation, and so the host is no
/// reference. Its tangents take the sign of a zero from a NaN.
bool hasReference([[maybe_unused]] std::string_view name) {
#ifdef _LIBCPP_VERSION
  return !name.starts_with("as") && !name.starts_with("ac") && name.find("tan") == name.npos;
#else
  return true;
#endif
}

TEST_P(ComplexMath, FunctionsOfOneNumber) {
  const auto check = []<class Real>(Real) {
    using Limits = std::numeric_limits<Real>;
    const auto inputs = grid<Real>({0, forType<Real>(1e-30, 1e-300), 1e-4F, Real(0.6), Real(0.8), 1,
                                    2.5F, forType<Real>(89, 710), forType<Real>(120, 800),
                                    forType<Real>(1e30, 1e300), Limits::max(), Limits::infinity()});
    std::vector<decltype(unaryFunctions(inputs[0]))> results(inputs.size());
    launch(inputs.size(), [&](int i) { results[i] = unaryFunctions(inputs[i]); });
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const auto expected = unaryFunctions(inputs[i]);
      for (std::size_t function = 0; function < expected.size(); ++function)
        EXPECT_TRUE(!hasReference(unaryNames[function]) ||
                    matches(results[i][function], expected[function], 32))
            << unaryNames[function] << inputs[i] << " gave " << results[i][function] << ", not "
            << expected[function];
    }
  };
  check(0.F), check(0.0);
}

TEST_P(ComplexMath, ProductsAndQuotients) {
  const auto check = []<class Real>(Real) {
    const auto inputs =
        grid<Real>({0, forType<Real>(1e-30, 1e-300), 3, forType<Real>(3e38, 1.7e308),
                    std::numeric_limits<Real>::infinity()});
    const std::size_t count = inputs.size();
    std::vector<std::array<std::complex<Real>, 2>> results(count * count / 5);
    // Every fifth pair, which keeps the test short under Oclgrind.
    const auto pair = [&](std::size_t i) {
      return std::pair(inputs[5 * i / count], inputs[5 * i % count]);
    };
    launch(results.size(), [&](std::size_t i) {
      const auto [z, w] = pair(i);
      results[i] = {z * w, z / w};
    });
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto [z, w] = pair(i);
      const auto [product, quotient] = results[i];
      ASSERT_TRUE(matchesFor(z, w, product, z * w, 2)) << z << '*' << w << product << z * w;
      ASSERT_TRUE(matchesFor(z, w, quotient, z / w, 4)) << z << '/' << w << quotient << z / w;
    }
  };
  check(0.F), check(0.0);
}

template <class Real>
std::array<std::complex<Real>, 3> powers(std::complex<Real> z, std::complex<Real> w) {
  return {std::pow(z, w), std::pow(z, w.real()), std::pow(z.real(), w)};
}

TEST_P(ComplexMath, Powers) {
  const auto check = []<class Real>(Real) {
    constexpr Real infinity = std::numeric_limits<Real>::infinity();
    const auto bases = grid<Real>({0, 1.25F, infinity});
    const auto exponents = grid<Real>({0, 0.3F, infinity});
    const std::size_t count = bases.size();
    std::vector<std::array<std::complex<Real>, 3>> results(count * count);
    launch(results.size(),
           [&](std::size_t i) { results[i] = powers(bases[i / count], exponents[i % count]); });
    for (std::size_t i = 0; i < results.size(); ++i) {
      const std::complex<Real> z = bases[i / count], w = exponents[i % count];
      const auto expected = powers(z, w);
      for (std::size_t form = 0; form < expected.size(); ++form)
        // The logarithm of 0 makes a NaN on the way.
        ASSERT_TRUE(results[i][form] == expected[form] ||
                    matches(results[i][form], expected[form], 128))
            << "form " << form << " of " << z << w << results[i][form] << expected[form];
    }
  };
  check(0.F), check(0.0);
}

TEST_P(ComplexMath, AtomicsAddEachPart) {
  constexpr int count = 1000;
  std::vector<std::complex<double>> cells(3), expected(3);
  std::complex<float> total(1, 2);
  std::vector<std::complex<float>> own(count, {5, 6}), olds(count);
  launch(count, [&](int i) {
    kiln::atomicAdd(cells[i % 3], std::complex<double>(i, -3 * i));
    kiln::atomicSub(total, {2, -1});
    kiln::atomicAdd(total, 0.5F);
    olds[i] = kiln::atomicSub(own[i], {1, 4});
  });
  for (int i = 0; i < count; ++i) expected[i % 3] += std::complex<double>(i, -3 * i);
  EXPECT_EQ(cells, expected);
  EXPECT_EQ(total, std::complex<float>(1 - 1.5F * count, 2 + count));
  EXPECT_EQ(olds, decltype(olds)(count, {5, 6}));
  EXPECT_EQ(own, decltype(own)(count, {4, 2}));
}

} // namespace
