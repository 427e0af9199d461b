#pragma once

#include <cstddef>

namespace kiln::bench {

/// Vector add in CUDA as it is usually written: device arrays allocated once, and `cudaMemcpy` to
/// and from the caller's pageable memory. Throws `std::runtime_error` on any failure.
class CudaVectorAdd {
public:
  static bool isAvailable();

  explicit CudaVectorAdd(std::size_t count);
  CudaVectorAdd(const CudaVectorAdd&) = delete;
  CudaVectorAdd& operator=(const CudaVectorAdd&) = delete;
  ~CudaVectorAdd();

  void run(const float* a, const float* b, float* sum);

private:
  std::size_t count_;
  float* arrays_ = nullptr;
};

} // namespace kiln::bench
