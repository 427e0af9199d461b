#include "cuda_peers.hpp"

#include "device_array.hpp"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <curand.h>
#include <thrust/iterator/counting_iterator.h>

#include <algorithm>
#include <stdexcept>

namespace kiln::bench {

namespace {

void checkCurand(curandStatus_t status) {
  if (status != CURAND_STATUS_SUCCESS) throw std::runtime_error("a call of cuRAND failed");
}

using Generator = std::unique_ptr<curandGenerator_st, decltype(&curandDestroyGenerator)>;

Generator createPhilox() {
  curandGenerator_t generator = nullptr;
  checkCurand(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  return {generator, &curandDestroyGenerator};
}

template <class T>
struct Product {
  const T* __restrict__ left;
  const T* __restrict__ right;

  __host__ __device__ T operator()(int i) const { return left[i] * right[i]; }
};

} // namespace

bool hasCudaDevice() {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
}

template <class T>
struct CudaArrays<T>::State {
  int count;
  std::size_t scratchBytes;
  DeviceArray<T> in = allocate<T>(count);
  DeviceArray<T> out = allocate<T>(count);
  DeviceArray<char> scratch = allocate<char>(scratchBytes);
  Generator generator = createPhilox();
};

template <class T>
CudaArrays<T>::CudaArrays(const T* input, int count) {
  T* const none = nullptr;
  std::size_t forSum = 0;
  std::size_t forScan = 0;
  check(cub::DeviceReduce::Sum(nullptr, forSum, none, none, count));
  check(cub::DeviceScan::InclusiveSum(nullptr, forScan, none, none, count));
  state_.reset(new State{count, std::max(forSum, forScan)});
  check(cudaMemcpy(state_->in.get(), input, count * sizeof(T), cudaMemcpyHostToDevice));
}

template <class T>
CudaArrays<T>::~CudaArrays() = default;

template <class T>
T CudaArrays<T>::sum() {
  State& state = *state_;
  check(cub::DeviceReduce::Sum(state.scratch.get(), state.scratchBytes, state.in.get(),
                               state.out.get(), state.count));
  return output(0);
}

template <class T>
T CudaArrays<T>::dot() {
  State& state = *state_;
  const int half = state.count / 2;
  check(cub::DeviceReduce::TransformReduce(
      state.scratch.get(), state.scratchBytes, thrust::counting_iterator<int>(0), state.out.get(),
      half, ::cuda::std::plus<>(), Product<T>{state.in.get(), state.in.get() + half}, T{}));
  return output(0);
}

template <class T>
void CudaArrays<T>::inclusiveScan() {
  State& state = *state_;
  check(cub::DeviceScan::InclusiveSum(state.scratch.get(), state.scratchBytes, state.in.get(),
                                      state.out.get(), state.count));
  check(cudaDeviceSynchronize());
}

template <class T>
void CudaArrays<T>::fillUniform() {
  checkCurand(curandGenerateUniform(state_->generator.get(),
                                    reinterpret_cast<float*>(state_->out.get()),
                                    state_->count * sizeof(T) / sizeof(float)));
  check(cudaDeviceSynchronize());
}

template <class T>
T CudaArrays<T>::output(int index) const {
  T value;
  check(cudaMemcpy(&value, state_->out.get() + index, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

template class CudaArrays<float>;

} // namespace kiln::bench
