// Each body under `omp simd`, with `__restrict__` pointers as the CUDA peer has.

// The linker would keep one build's copy of a body that was not inlined, and give it to all.
#define KILN_SUITE_BODY [[gnu::always_inline]]

#ifndef KILN_SUITE_BUILD
#define KILN_SUITE_BUILD "default"
#endif

#include <cmath>

// glibc tells g++ of its vector functions only under -ffast-math. clang++ has -fveclib.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__FAST_MATH__)
extern "C" {
[[gnu::simd("notinbranch")]] float expf(float) noexcept;
[[gnu::simd("notinbranch")]] float logf(float) noexcept;
}
#endif

#include "bodies.hpp"
#include "cpu_builds.hpp"
#include "extra_bodies.hpp"

#include <array>
#include <utility>

namespace kiln::bench {
namespace {

/// Not inlined, as g++ would then forget `__restrict__`.
template <class Id, int Dims, class Body, class... Elements>
[[gnu::noinline]] void runItems(const Body body, const Chunk& chunk,
                                Elements* __restrict__... arrays) {
  const Id begin = chunk.begin, end = chunk.end;
  if constexpr (Dims == 1) {
#pragma omp simd
    for (Id i = begin; i < end; ++i) body(i, arrays...);
  } else {
    const Id width = chunk.range[0], height = chunk.range[1];
    for (Id row = begin; row < end; ++row) {
      const Id y = row % height, z = row / height;
#pragma omp simd
      for (Id x = 0; x < width; ++x) {
        if constexpr (Dims == 2)
          body(x, y, arrays...);
        else
          body(x, y, z, arrays...);
      }
    }
  }
}

template <class Body, class Id, int Dims, class... Elements>
void runWith(const Body& body, const Chunk& chunk, Parameters<Id, Dims, Elements...>) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    runItems<Id, Dims>(body, chunk, reinterpret_cast<Elements*>(chunk.arrays[Index])...);
  }(std::index_sequence_for<Elements...>{});
}

template <class Body>
void run(const std::any& body, const Chunk& chunk) {
  runWith(*std::any_cast<Body>(&body), chunk, ParametersOf<Body>{});
}

template <class... Bodies>
constexpr std::array<BodyLoop, sizeof...(Bodies)> loopsOf() {
  return {BodyLoop{&typeid(Bodies), run<Bodies>}...};
}

constexpr std::array loops =
    loopsOf<Copy, Triad, MatrixMultiply, MatrixVector, VectorMatrix, Transpose, Stencil2D,
            Stencil3D, Convolution, NBody, Mandelbrot, BlackScholes, Histogram, SparseMatrixVector,
            Saxpy, Life, PaddedConvolution, Gemm, RowProducts, Grey, Fir, NearestCentroid>();

#ifdef __FAST_MATH__
constexpr FloatMath math = FloatMath::Fast;
#else
constexpr FloatMath math = FloatMath::Strict;
#endif

[[maybe_unused]] const bool isRegistered = registerBuild({KILN_SUITE_BUILD, math, loops});

} // namespace
} // namespace kiln::bench
