#pragma once

#include <atomic>
#include <exception>
#include <utility>

namespace kiln::detail {

/// The first error among threads that work together.
class FirstError {
public:
  void offer(std::exception_ptr error) noexcept {
    if (!isSet_.exchange(true)) error_ = std::move(error);
  }
  [[nodiscard]] bool isSet() const noexcept { return isSet_.load(std::memory_order_relaxed); }
  /// Only once the threads have been joined.
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

private:
  std::atomic<bool> isSet_{false};
  std::exception_ptr error_;
};

} // namespace kiln::detail
