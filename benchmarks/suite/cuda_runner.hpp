// What the CUDA peers share: device arrays, and waiting for a launch.
#pragma once

#include "runner.hpp"

#include <cuda_runtime.h>

namespace kiln::bench {

void checkCuda(cudaError_t status);

std::shared_ptr<void> allocateOnCuda(std::size_t bytes);

class CudaRunner : public Runner {
public:
  explicit CudaRunner(const Problem& problem);

  void reset() final;
  std::span<const std::byte> read(std::size_t result) final;

protected:
  /// Starts one launch on the default stream.
  virtual void enqueue() = 0;

  [[nodiscard]] const Problem& problem() const { return problem_; }

  /// The inputs come first, and then the results.
  template <class T>
  [[nodiscard]] T* array(std::size_t index) const {
    return static_cast<T*>(arrays_.at(index).get());
  }

private:
  void launchAndWait() final;

  const Problem& problem_;
  std::vector<std::shared_ptr<void>> arrays_;
};

} // namespace kiln::bench
