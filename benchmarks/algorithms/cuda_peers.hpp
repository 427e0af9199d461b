#pragma once

#include <cstddef>
#include <memory>

namespace kiln::bench {

bool hasCudaDevice();

/// CUB and cuRAND on arrays that stay on the GPU, with scratch memory allocated once. Each call
/// waits for its result, and throws `std::runtime_error` on any failure.
template <class T>
class CudaArrays {
public:
  CudaArrays(const T* input, int count);
  ~CudaArrays();

  T sum();
  /// Of the input's two halves.
  T dot();
  void inclusiveScan();
  /// Fills the output with `float`s, from cuRAND's Philox4x32-10.
  void fillUniform();
  [[nodiscard]] T output(int index) const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace kiln::bench
