// The suite's kernels on host memory, reached through raw pointers and through spans.
#include "bodies.hpp"
#include "extra_bodies.hpp"
#include "problem.hpp"
#include "runtime/measure.hpp"

#include <span>
#include <tuple>

namespace kiln::bench {
namespace {

template <class T>
struct Raw {
  explicit Raw(std::span<T> elements) : pointer(elements.data()) {}
  [[nodiscard]] T* data() const { return pointer; }

  T* pointer;
};

template <class T>
using Span = std::span<T>;

using Bytes = std::vector<std::byte>;

template <class Id, int Dims, class Body, class... Views>
auto kernelOf(const Body& body, const Views&... views) {
  if constexpr (Dims == 1) {
    return makeKernel([=](Id i) { body(i, views.data()...); });
  } else if constexpr (Dims == 2) {
    return makeKernel([=](Id x, Id y) { body(x, y, views.data()...); });
  } else {
    return makeKernel([=](Id x, Id y, Id z) { body(x, y, z, views.data()...); });
  }
}

template <template <class> class View, class Body, class Id, int Dims, class... Elements>
auto kernelOver(const Posed<Body>& posed, std::vector<Bytes>& results,
                Parameters<Id, Dims, Elements...>) {
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  const auto next = [&]<class T>(std::type_identity<T>) {
    if constexpr (std::is_const_v<T>) {
      const Input& input = posed.problem.inputs.at(inputs++);
      return std::span(static_cast<T*>(input.data.get()), input.bytes / sizeof(T));
    } else {
      Bytes& result = results.at(outputs++);
      return std::span(reinterpret_cast<T*>(result.data()), result.size() / sizeof(T));
    }
  };
  // Braces, so that they are taken in order.
  const std::tuple views{View<Elements>(next(std::type_identity<Elements>()))...};
  return std::apply([&](const auto&... each) { return kernelOf<Id, Dims>(posed.body, each...); },
                    views);
}

template <class Body>
void pointersBesideSpans(benchmark::State& state) {
  const Posed<Body> posed =
      pose<Body>(int(state.range(getDefaultDevice().getKind() == DeviceKind::Gpu ? 0 : 1)));
  std::vector<int> sides = posed.problem.range;
  sides.resize(3, 1);
  const Range range = posed.problem.range.size() == 1 ? Range::create(sides[0])
                      : posed.problem.range.size() == 2
                          ? Range::create2D(sides[0], sides[1])
                          : Range::create3D(sides[0], sides[1], sides[2]);
  std::vector<Bytes> results;
  results.reserve(posed.problem.results.size());
  for (const Result& result : posed.problem.results)
    results.emplace_back(result.bytes, result.start);
  auto raw = kernelOver<Raw>(posed, results, ParametersOf<Body>{});
  auto spans = kernelOver<Span>(posed, results, ParametersOf<Body>{});
  spans.setDevice(getDefaultDevice()).execute(range);
  raw.setDevice(getDefaultDevice());
  const std::vector<Bytes> expected = results;
  const auto checkAndReset = [&] {
    const bool isRight = results == expected;
    for (std::size_t index = 0; index < results.size(); ++index)
      std::ranges::fill(results[index], posed.problem.results[index].start);
    return isRight;
  };
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  while (std::chrono::steady_clock::now() < deadline &&
         (raw.execute(range).getProfile().isTuning | spans.execute(range).getProfile().isTuning) !=
             0)
    continue;
  checkAndReset();
  race(state, {{"kiln", [&] { raw.execute(range); }, checkAndReset},
               {"spans", [&] { spans.execute(range); }, checkAndReset}});
}

/// The sizes are for a GPU and for a CPU.
template <class Body>
void add(const char* name, int onGpu, int onCpu) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it
  benchmark::RegisterBenchmark(name, pointersBesideSpans<Body>)
      ->Args({onGpu, onCpu})
      ->Iterations(41)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

// The sparse product is left out, as its indices come from data.
bool addAll() {
  add<Copy>("copy", 8'000'009, 8'000'009);
  add<Triad>("triad", 8'000'000, 8'000'000);
  add<MatrixMultiply>("matrix_multiply", 2000, 500);
  add<MatrixVector>("matrix_vector", 4000, 2000);
  add<Transpose>("transpose", 2003, 2003);
  add<Stencil2D>("stencil_2d", 2000, 2000);
  add<Stencil3D>("stencil_3d", 203, 131);
  add<Convolution>("convolution", 2051, 515);
  add<NBody>("n_body", 50'000, 2000);
  add<Mandelbrot>("mandelbrot", 2051, 515);
  add<BlackScholes>("black_scholes", 4'000'037, 500'009);
  add<Histogram>("histogram", 8'000'000, 1'000'000);
  add<Saxpy>("saxpy", 8'000'009, 8'000'009);
  add<Life>("life", 4003, 1003);
  add<PaddedConvolution>("padded_convolution", 2000, 500);
  add<Gemm>("gemm_in_memory", 2000, 300);
  add<RowProducts>("double_a_bt", 2001, 301);
  add<Grey>("rgb_to_grey", 8'000'009, 4'000'037);
  add<Fir>("fir", 4'000'000, 500'000);
  add<NearestCentroid>("k_means", 1'000'003, 60'013);
  return true;
}

[[maybe_unused]] const bool isRegistered = addAll();

} // namespace
} // namespace kiln::bench
