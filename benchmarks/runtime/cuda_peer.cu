#include "cuda_peer.hpp"

#include <stdexcept>

namespace kiln::bench {

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

__global__ void add(const float* a, const float* b, float* sum, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) sum[i] = a[i] + b[i];
}

} // namespace

bool CudaVectorAdd::isAvailable() {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
}

CudaVectorAdd::CudaVectorAdd(std::size_t count) : count_(count) {
  check(cudaMalloc(&arrays_, 3 * count * sizeof(float)));
}

CudaVectorAdd::~CudaVectorAdd() { cudaFree(arrays_); }

void CudaVectorAdd::run(const float* a, const float* b, float* sum) {
  const std::size_t bytes = count_ * sizeof(float);
  check(cudaMemcpy(arrays_, a, bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(arrays_ + count_, b, bytes, cudaMemcpyHostToDevice));
  add<<<(count_ + 255) / 256, 256>>>(arrays_, arrays_ + count_, arrays_ + 2 * count_, int(count_));
  check(cudaGetLastError());
  check(cudaMemcpy(sum, arrays_ + 2 * count_, bytes, cudaMemcpyDeviceToHost));
}

} // namespace kiln::bench
