#pragma once

#include "support/managed_heap.hpp"

#include <chrono>
#include <cstddef>
#include <utility>

namespace kiln::detail {

/// While one lives, this thread's launches stand for code that asked for no device. They can always
/// end up on the thread pool, and never go to an OpenCL CPU that nobody named. An error ends the
/// process, so an index outside its heap block need not be reported at once.
class Leeway {
public:
  /// A launch that `isShort` goes to a device only if some of its data is there.
  explicit Leeway(bool isShort) noexcept : isShort_(isShort) {}
  Leeway(const Leeway&) = delete;
  Leeway& operator=(const Leeway&) = delete;
  ~Leeway() { innermost = outer_; }

  /// Adds its lifetime to the current one's `planningTime`, if there is one.
  class Planning {
  public:
    Planning() noexcept {
      if (leeway_ != nullptr) leeway_->planningTime -= steadyNow().time_since_epoch();
    }
    Planning(const Planning&) = delete;
    Planning& operator=(const Planning&) = delete;
    ~Planning() {
      if (leeway_ != nullptr) leeway_->planningTime += steadyNow().time_since_epoch();
    }

  private:
    Leeway* leeway_ = current();
  };

  /// Null if there is none.
  static Leeway* current() noexcept { return innermost; }
  [[nodiscard]] bool isShort() const noexcept { return isShort_; }

  /// Wherever the data is.
  bool prefersHost = false;
  /// Finding the launches' data, which is slow for long tables of pointers.
  std::chrono::nanoseconds planningTime{};
  /// Of the launches on devices with memory of their own.
  int deviceLaunches = 0;
  std::size_t bytesMoved = 0;

private:
  static inline constinit thread_local Leeway* innermost = nullptr;

  bool isShort_;
  Leeway* outer_ = std::exchange(innermost, this);
};

} // namespace kiln::detail
