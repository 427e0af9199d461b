#pragma once

#include <cstddef>
#include <utility>

namespace kiln::detail {

/// While one lives, this thread's launches stand for code that asked for no device. They can always
/// end up on the thread pool, and never go to an OpenCL CPU that nobody named.
class Leeway {
public:
  /// A launch that `isShort` goes to a device only if some of its data is there.
  explicit Leeway(bool isShort) noexcept : isShort_(isShort) {}
  Leeway(const Leeway&) = delete;
  Leeway& operator=(const Leeway&) = delete;
  ~Leeway() { innermost = outer_; }

  /// Null if there is none.
  static Leeway* current() noexcept { return innermost; }
  [[nodiscard]] bool isShort() const noexcept { return isShort_; }

  /// Of the launches on devices with memory of their own.
  int deviceLaunches = 0;
  std::size_t bytesMoved = 0;

private:
  static inline constinit thread_local Leeway* innermost = nullptr;

  bool isShort_;
  Leeway* outer_ = std::exchange(innermost, this);
};

} // namespace kiln::detail
