#include "openmp_runner.hpp"

#include "bodies.hpp"
#include "extra_bodies.hpp"

#include <omp.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

namespace kiln::bench {
namespace {

template <class Id, int Dims, class Body, class... Elements>
void runAll(const Body body, const int* sides, Elements*... arrays) {
  const Id width = sides[0];
  if constexpr (Dims == 1) {
#pragma omp parallel for simd schedule(runtime) firstprivate(body)
    for (Id i = 0; i < width; ++i) body(i, arrays...);
  } else {
    const Id height = sides[1];
    const Id rows = Dims == 2 ? height : height * sides[2];
#pragma omp parallel for schedule(runtime) firstprivate(body)
    for (Id row = 0; row < rows; ++row) {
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

class OpenMpRunner final : public Runner {
public:
  using Arrays = std::vector<std::span<std::byte>>;
  using Work = std::function<void(const Arrays&)>;

  OpenMpRunner(const Problem& problem, Work work) : problem_(problem), work_(std::move(work)) {
    for (const Input& input : problem.inputs) {
      const auto* const from = static_cast<const std::byte*>(input.data.get());
      std::byte* const to = addArray(input.bytes);
#pragma omp parallel for simd
      for (std::size_t at = 0; at < input.bytes; ++at) to[at] = from[at];
    }
    for (const Result& result : problem.results) addArray(result.bytes);
    reset();
    const double dynamicTime = std::ranges::min(launch(3));
    isDynamic_ = false;
    isDynamic_ = dynamicTime < std::ranges::min(launch(3));
  }

  /// Arrays are touched in parallel, so that their pages lie near the threads that use them.
  void reset() override {
    for (std::size_t index = 0; index < problem_.results.size(); ++index) {
      const std::span<std::byte> array = arrays_[problem_.inputs.size() + index];
      const std::byte start = problem_.results[index].start;
#pragma omp parallel for simd
      for (std::size_t at = 0; at < array.size(); ++at) array[at] = start;
    }
  }

  Seconds launch(int count) override {
    long iterations = problem_.range.back();
    if (problem_.range.size() == 3) iterations *= problem_.range[1];
    const long chunk = std::max(iterations / omp_get_max_threads() / 16, 1L);
    omp_set_schedule(isDynamic_ ? omp_sched_dynamic : omp_sched_static,
                     isDynamic_ ? int(chunk) : 0);
    Seconds seconds(count);
    for (double& time : seconds) {
      const double start = omp_get_wtime();
      work_(arrays_);
      time = omp_get_wtime() - start;
    }
    return seconds;
  }

  std::span<const std::byte> read(std::size_t result) override {
    return arrays_[problem_.inputs.size() + result];
  }

  [[nodiscard]] std::string arrangement() const override {
    return isDynamic_ ? "schedule=dynamic" : "schedule=static";
  }

private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  /// In huge pages, as a `Buffer` is.
  std::byte* addArray(std::size_t bytes) {
    constexpr std::size_t page = std::size_t{2} << 20;
    const std::size_t padded = (bytes / page + 1) * page;
    auto* const memory = static_cast<std::byte*>(std::aligned_alloc(page, padded));
    if (memory == nullptr) throw std::bad_alloc();
    madvise(memory, padded, MADV_HUGEPAGE);
    owned_.emplace_back(memory);
    return arrays_.emplace_back(memory, bytes).data();
  }

  const Problem& problem_;
  Work work_;
  std::vector<std::unique_ptr<std::byte, Free>> owned_;
  Arrays arrays_;
  bool isDynamic_ = true;
};

template <class Body, class Id, int Dims, class... Elements, std::size_t... Index>
OpenMpRunner::Work workOf(const Body& body, const Problem& problem,
                          Parameters<Id, Dims, Elements...>, std::index_sequence<Index...>) {
  return [body, &problem](const OpenMpRunner::Arrays& arrays) {
    runAll<Id, Dims>(body, problem.range.data(),
                     reinterpret_cast<Elements*>(arrays[Index].data())...);
  };
}

template <class Id, int Dims, class... Elements>
std::index_sequence_for<Elements...> indicesOf(Parameters<Id, Dims, Elements...>) {
  return {};
}

} // namespace

template <class Body>
std::unique_ptr<Runner> makeOpenMpRunner(const Body& body, const Problem& problem) {
  constexpr ParametersOf<Body> parameters;
  return std::make_unique<OpenMpRunner>(problem,
                                        workOf(body, problem, parameters, indicesOf(parameters)));
}

template std::unique_ptr<Runner> makeOpenMpRunner(const Copy&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const Triad&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const MatrixMultiply&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const MatrixVector&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const Transpose&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const Stencil2D&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const Stencil3D&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const Convolution&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const NBody&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const Mandelbrot&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const BlackScholes&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const Histogram&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const SparseMatrixVector&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const Saxpy&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const Life&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const PaddedConvolution&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const Gemm&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const RowProducts&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const Grey&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const Fir&, const Problem&);
template std::unique_ptr<Runner> makeOpenMpRunner(const NearestCentroid&, const Problem&);

} // namespace kiln::bench
