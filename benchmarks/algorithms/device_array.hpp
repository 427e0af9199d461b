// CUDA's errors as exceptions, and its memory with an owner.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <stdexcept>

namespace kiln::bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
using DeviceArray = std::unique_ptr<T, decltype(&cudaFree)>;

template <class T>
DeviceArray<T> allocate(std::size_t count) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return {memory, &cudaFree};
}

} // namespace kiln::bench
