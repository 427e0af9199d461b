#pragma once

#include <memory>
#include <vector>

namespace kiln::bench {

/// CUB's sorts and selection on keys that stay on the GPU, with scratch memory allocated once. Each
/// call waits for its result, and throws `std::runtime_error` on any failure.
class CudaKeys {
public:
  explicit CudaKeys(const std::vector<unsigned>& input);
  ~CudaKeys();

  /// Puts the input back, for the next sort.
  void restore();
  void radixSort();
  /// Stable, and by `<`.
  void mergeSort();
  void copyOdd();
  /// Of the last call.
  [[nodiscard]] std::vector<unsigned> result() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace kiln::bench
