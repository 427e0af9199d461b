// The suite's cases: each kernel at a size that is a power of two, and at one that is not.
#include "bodies.hpp"
#include "common/tiled_multiply.hpp"
#include "cuda_peers.hpp"
#include "extra_bodies.hpp"
#include "measure.hpp"
#include "openmp_peers.hpp"
#include "settings.hpp"

namespace kiln::bench {
namespace {

template <class Body>
void addCudaPeers(Contest& contest, const Body& body) {
  if (!selectCudaDevice(getDefaultDevice().getName())) return;
  const Problem& problem = contest.problem;
  if constexpr (std::is_same_v<Body, TiledMultiply>) {
    contest.addPeer("cuda", makeTiledCudaRunner(problem));
  } else {
    contest.addPeer("cuda", makeCudaRunner(body, problem));
  }
  if (std::is_same_v<Body, MatrixMultiply>) contest.addPeer("cublas", makeCublasRunner(problem));
  if (std::is_same_v<Body, Histogram>) contest.addPeer("cub", makeCubRunner(problem));
}

void addOpenMpPeers(Contest& contest, const std::any& body) {
  const Problem& problem = contest.problem;
  contest.addPeer("openmp", makeOpenMpRunner(body, problem, FloatMath::Strict));
  contest.addPeer("fast_math", makeOpenMpRunner(body, problem, FloatMath::Fast));
  if (body.type() == typeid(Histogram)) contest.addPeer("reduction", makeReductionRunner(problem));
}

template <class Body, template <class> class Case>
void prepare(Contest& contest, int n) {
  Posed<Body> posed = pose<Body>(n);
  contest.problem = std::move(posed.problem);
  contest.kiln.setBody<Case>(posed.body, ParametersOf<Body>{});
  if (!arePeersWanted()) return;
  if (getDefaultDevice() == Device::threadPool() && contest.problem.groupSide == 0)
    addOpenMpPeers(contest, posed.body);
  if constexpr (isBuiltWithCuda) addCudaPeers(contest, posed.body);
}

struct Sizes {
  int round, ragged;
};

template <class Body>
void add(const std::string& name, Sizes onGpu, Sizes onCpu) {
  addCase(name + "/round", {onGpu.round, onCpu.round, 64}, prepare<Body, RoundCase>);
  addCase(name + "/ragged", {onGpu.ragged, onCpu.ragged, 67}, prepare<Body, RaggedCase>);
}

bool addAll() {
  add<Copy>("copy", {1 << 26, 50'000'017}, {1 << 23, 8'000'009});
  add<Triad>("triad", {1 << 26, 60'000'000}, {1 << 23, 8'000'000});
  add<MatrixMultiply>("matrix_multiply", {4096, 4000}, {512, 500});
  add<MatrixVector>("matrix_vector", {8192, 10'000}, {2048, 2000});
  add<VectorMatrix>("vector_matrix", {8192, 10'000}, {2048, 2000});
  add<Transpose>("transpose", {8192, 8003}, {2048, 2003});
  add<Stencil2D>("stencil_2d", {8192, 8000}, {2048, 2000});
  add<Stencil3D>("stencil_3d", {512, 403}, {128, 131});
  add<Convolution>("convolution", {4096, 4099}, {512, 515});
  add<NBody>("n_body", {1 << 16, 100'000}, {2048, 2000});
  add<Mandelbrot>("mandelbrot", {4096, 4099}, {512, 515});
  add<BlackScholes>("black_scholes", {1 << 24, 20'000'003}, {1 << 19, 500'009});
  add<Histogram>("histogram", {1 << 26, 60'000'000}, {1 << 20, 1'000'000});
  add<SparseMatrixVector>("sparse_matrix_vector", {1 << 21, 2'000'003}, {1 << 17, 100'003});

  add<Saxpy>("extra/saxpy", {1 << 26, 50'000'017}, {1 << 23, 8'000'009});
  add<Life>("extra/life", {8192, 8003}, {1024, 1003});
  add<PaddedConvolution>("extra/padded_convolution", {4096, 4000}, {512, 500});
  add<Gemm>("extra/gemm_in_memory", {2048, 2000}, {256, 300});
  add<RowProducts>("extra/double_a_bt", {2048, 2001}, {256, 301});
  add<TiledMultiply>("extra/tiled_multiply", {4096, 4000}, {512, 496});
  add<Grey>("extra/rgb_to_grey", {1 << 26, 50'000'017}, {1 << 22, 4'000'037});
  add<Fir>("extra/fir", {1 << 24, 20'000'000}, {1 << 19, 500'000});
  add<NearestCentroid>("extra/k_means", {1 << 22, 4'000'037}, {1 << 16, 60'013});
  return true;
}

[[maybe_unused]] const bool isRegistered = addAll();

} // namespace
} // namespace kiln::bench
