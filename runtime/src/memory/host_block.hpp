#pragma once

#include <cstddef>

namespace kiln::detail {

/// A `Buffer`'s memory on the host. Until it is touched it costs nearly nothing, so that a
/// temporary which only kernels use can be made and dropped in every step.
class HostBlock {
public:
  HostBlock() = default;
  /// Throws `std::bad_alloc`.
  HostBlock(std::size_t size, std::size_t alignment);
  HostBlock(const HostBlock&) = delete;
  HostBlock& operator=(const HostBlock&) = delete;
  ~HostBlock();

  [[nodiscard]] std::byte* data() const noexcept { return data_; }
  /// Whether it starts as zeros. Otherwise its contents are unspecified.
  [[nodiscard]] bool isZeroed() const noexcept { return mappedSize_ != 0; }
  /// Must come before any write.
  void touch() noexcept { isTouched_ = true; }

private:
  std::byte* data_ = nullptr;
  std::size_t mappedSize_ = 0; ///< 0 for memory from the heap.
  bool isTouched_ = false;
};

} // namespace kiln::detail
