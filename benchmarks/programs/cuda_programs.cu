// The peer: launches back to back on one stream, memory from CUDA's pool, and CUB's sums, which
// write straight to pinned memory.
#define KILN_PROGRAM_BODY __host__ __device__
#include "programs.hpp"

#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <utility>

namespace kiln::bench {

namespace {

int blockSize = 256;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

unsigned blocksFor(int count, int block) { return unsigned((count + block - 1) / block); }

template <class T>
T* pinned() {
  static T* const place = [] {
    T* made = nullptr;
    check(cudaMallocHost(&made, sizeof(T)));
    return made;
  }();
  return place;
}

} // namespace

template <class Body, class... T>
__global__ void runLine(int count, Body body, T* __restrict__... arrays) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) body(i, arrays...);
}

template <class Body, class... T>
__global__ void runPlane(int width, int height, Body body, T* __restrict__... arrays) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) body(x, y, arrays...);
}

template <class Body, class T>
struct Term {
  Body body;
  const T* left;
  const T* right;

  __host__ __device__ double operator()(int i) const { return body(i, left, right); }
};

struct OnCuda {
  template <class T>
  struct Array {
    explicit Array(int count) : size(std::size_t(count)) {
      check(cudaMallocAsync(&data, size * sizeof(T), nullptr));
    }
    Array(Array&& other) noexcept : data(std::exchange(other.data, nullptr)), size(other.size) {}
    ~Array() {
      if (data != nullptr) cudaFreeAsync(data, nullptr);
    }

    T* data = nullptr;
    std::size_t size;
  };

  template <class Body, class... T>
  static void forEach(int count, const Body& body, const Array<T>&... arrays) {
    runLine<<<blocksFor(count, blockSize), blockSize>>>(count, body, arrays.data...);
  }
  template <class Body, class... T>
  static void forEach(int width, int height, const Body& body, const Array<T>&... arrays) {
    const int rows = blockSize / 32;
    runPlane<<<dim3(blocksFor(width, 32), blocksFor(height, rows)), dim3(32, rows)>>>(
        width, height, body, arrays.data...);
  }
  template <class Body, class T>
  static double sum(int count, const Body& body, const Array<T>& left, const Array<T>& right) {
    constexpr int scratchBytes = 1 << 20;
    static const auto* const scratch = new Array<char>(scratchBytes);
    std::size_t bytes = scratchBytes;
    check(cub::DeviceReduce::TransformReduce(
        scratch->data, bytes, thrust::counting_iterator<int>(0), pinned<double>(), count,
        ::cuda::std::plus<>(), Term<Body, T>{body, left.data, right.data}, 0.0));
    check(cudaStreamSynchronize(nullptr));
    return *pinned<double>();
  }

  static void clear(const Array<int>& array) {
    check(cudaMemsetAsync(array.data, 0, array.size * sizeof(int)));
  }
  static int front(const Array<int>& array) {
    check(cudaMemcpy(pinned<int>(), array.data, sizeof(int), cudaMemcpyDeviceToHost));
    return *pinned<int>();
  }
  template <class T>
  static std::vector<T> download(const Array<T>& array) {
    std::vector<T> values(array.size);
    check(cudaMemcpy(values.data(), array.data, array.size * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }
  static void finish(const std::function<void()>& work) {
    work();
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
  }
};

bool hasCudaDevice() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return false;
  // The pool would otherwise give its memory back at each wait.
  cudaMemPool_t pool = nullptr;
  std::uint64_t kept = UINT64_MAX;
  check(cudaDeviceGetDefaultMemPool(&pool, 0));
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
  return true;
}

void setCudaBlockSize(int threads) { blockSize = threads; }

std::vector<WholeProgram> cudaPrograms() { return programsOn<OnCuda>(); }

} // namespace kiln::bench
