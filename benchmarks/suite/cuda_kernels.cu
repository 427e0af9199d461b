// Each body as a CUDA kernel, as one is usually written: an item a thread, `__restrict__` pointers
// and a range guard.
#include "bodies.hpp"
#include "common/sizes.hpp"
#include "cuda_peers.hpp"
#include "cuda_runner.hpp"
#include "extra_bodies.hpp"
#include "trial.hpp"

#include <utility>

namespace kiln::bench {
namespace {

template <class Id, int Dims, class Body, class... Elements>
__global__ void run(Body body, Id width, Id height, Id depth, Elements* __restrict__... arrays) {
  const Id x = Id(blockIdx.x) * blockDim.x + threadIdx.x;
  [[maybe_unused]] const Id y = blockIdx.y * blockDim.y + threadIdx.y;
  [[maybe_unused]] const Id z = blockIdx.z * blockDim.z + threadIdx.z;
  if constexpr (Dims == 1) {
    if (x < width) body(x, arrays...);
  } else if constexpr (Dims == 2) {
    if (x < width && y < height) body(x, y, arrays...);
  } else {
    if (x < width && y < height && z < depth) body(x, y, z, arrays...);
  }
}

/// Every block of 32 to 1,024 threads whose sides are powers of two. Kiln's groups are among these.
std::vector<dim3> allBlocks(std::size_t dims) {
  constexpr unsigned fewest = 32, most = 1024, deepest = 64;
  std::vector<dim3> blocks;
  for (unsigned z = 1; z <= (dims > 2 ? deepest : 1); z *= 2) {
    for (unsigned y = 1; y <= (dims > 1 ? most : 1); y *= 2) {
      for (unsigned x = 1; x * y * z <= most; x *= 2) {
        if (x * y * z >= fewest) blocks.emplace_back(x, y, z);
      }
    }
  }
  return blocks;
}

class BlockRunner : public CudaRunner {
public:
  using CudaRunner::CudaRunner;

  void chooseBlock() {
    launch(1); // Loads the kernel.
    const std::vector<dim3> blocks = allBlocks(problem().range.size());
    selectFastest(*this, blocks.size(), [&](std::size_t index) { block_ = blocks[index]; });
  }

  [[nodiscard]] std::string arrangement() const final {
    std::vector sides{block_.x, block_.y, block_.z};
    sides.resize(problem().range.size());
    return describe(sides);
  }

protected:
  [[nodiscard]] unsigned side(std::size_t dim) const {
    return dim < problem().range.size() ? problem().range[dim] : 1;
  }
  [[nodiscard]] dim3 block() const { return block_; }
  [[nodiscard]] dim3 grid() const {
    return {(side(0) + block_.x - 1) / block_.x, (side(1) + block_.y - 1) / block_.y,
            (side(2) + block_.z - 1) / block_.z};
  }

private:
  dim3 block_{256};
};

template <class Body>
class BodyRunner final : public BlockRunner {
public:
  BodyRunner(const Body& body, const Problem& problem) : BlockRunner(problem), body_(body) {}

private:
  void enqueue() override { start(ParametersOf<Body>{}); }

  template <class Id, int Dims, class... Elements>
  void start(Parameters<Id, Dims, Elements...> parameters) {
    start(parameters, std::index_sequence_for<Elements...>{});
  }

  template <class Id, int Dims, class... Elements, std::size_t... Index>
  void start(Parameters<Id, Dims, Elements...>, std::index_sequence<Index...>) {
    run<Id, Dims><<<grid(), block()>>>(body_, Id(side(0)), Id(side(1)), Id(side(2)),
                                       array<Elements>(Index)...);
    checkCuda(cudaGetLastError());
  }

  Body body_;
};

constexpr int tile = 16;

__global__ void multiplyTiles(int n, const float* __restrict__ a, const float* __restrict__ b,
                              float* __restrict__ product) {
  __shared__ float left[tile][tile], right[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * tile + x, row = blockIdx.y * tile + y;
  float total = 0;
  for (int start = 0; start < n; start += tile) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k) total += left[y][k] * right[k][x];
    __syncthreads();
  }
  product[row * n + column] = total;
}

class TiledRunner final : public CudaRunner {
public:
  using CudaRunner::CudaRunner;

  [[nodiscard]] std::string arrangement() const override {
    return describe(std::vector{tile, tile});
  }

private:
  void enqueue() override {
    const int n = problem().range[0];
    multiplyTiles<<<dim3(n / tile, n / tile), dim3(tile, tile)>>>(n, array<float>(0),
                                                                  array<float>(1), array<float>(2));
    checkCuda(cudaGetLastError());
  }
};

} // namespace

std::unique_ptr<Runner> makeTiledCudaRunner(const Problem& problem) {
  return std::make_unique<TiledRunner>(problem);
}

template <class Body>
std::unique_ptr<Runner> makeCudaRunner(const Body& body, const Problem& problem) {
  std::unique_ptr<BlockRunner> runner(new BodyRunner(body, problem));
  runner->chooseBlock();
  return runner;
}

template std::unique_ptr<Runner> makeCudaRunner(const Copy&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const Triad&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const MatrixMultiply&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const MatrixVector&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const VectorMatrix&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const Transpose&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const Stencil2D&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const Stencil3D&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const Convolution&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const NBody&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const Mandelbrot&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const BlackScholes&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const Histogram&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const SparseMatrixVector&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const Saxpy&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const Life&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const PaddedConvolution&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const Gemm&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const RowProducts&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const Grey&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const Fir&, const Problem&);
template std::unique_ptr<Runner> makeCudaRunner(const NearestCentroid&, const Problem&);

} // namespace kiln::bench
